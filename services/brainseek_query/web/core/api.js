// The public API. The browser's session cookie stands for the key.

export class ApiError extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @typedef {{method?: string, body?: object, signal?: AbortSignal, headers?: Record<string, string>}} Options */

const UNREACHABLE = "The server does not answer. Check that BrainSeek is running, then try again.";

/** With a body, the method is POST unless given. @param {string} path @param {Options} [options] */
export async function request(path, { body, method = body ? "POST" : "GET", signal, headers } = {}) {
  const sent = { "Content-Type": "application/json", ...headers };
  const response = await fetch(path, { method, signal, headers: sent, body: JSON.stringify(body) }).catch((error) => {
    throw signal?.aborted ? error : new ApiError(UNREACHABLE, 0);
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

/** @param {string} path @param {Options} [options] */
export async function json(path, options) {
  return (await request(path, options)).json();
}

/**
 * Sends files. Only XMLHttpRequest tells how far an upload has come.
 * @param {string} path @param {FormData} form @param {(share: number) => void} [onProgress]
 * @param {AbortSignal} [signal]
 */
export function sendForm(path, form, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", path);
    call.responseType = "json";
    call.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    call.onload = () => (call.status < 300 ? resolve(call.response) : reject(refusal(call.status, call.response)));
    call.onerror = () => reject(new ApiError(`The file could not be sent. ${UNREACHABLE}`, 0));
    call.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => call.abort());
    call.send(form);
  });
}

/** @param {Record<string, File | string | undefined>} fields */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return form;
}

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** @param {number} status @param {{detail?: string} | null} problem Null where a proxy answered. */
function refusal(status, problem) {
  if (status === 401) dispatchEvent(new Event("signedout"));
  return new ApiError(problem?.detail ?? `The server answered with status ${status}. Try again.`, status);
}
