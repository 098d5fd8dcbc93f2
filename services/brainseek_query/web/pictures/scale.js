import { h, saveFile } from "../core/dom.js";
import { length } from "../core/format.js";

const LEAST_PNG_WIDTH = 1200;

/** A round length of up to a fifth of a picture's width. @param {number} widthUm */
export function scaleBar(widthUm) {
  const power = 10 ** Math.floor(Math.log10(widthUm / 5));
  const micrometres = power * ([5, 2].find((digit) => digit * power <= widthUm / 5) ?? 1);
  return { share: micrometres / widthUm, text: length(micrometres) };
}

/**
 * @param {HTMLImageElement | HTMLCanvasElement} picture
 * @param {number | undefined} widthUm Without it, there is no scale bar. @param {string} name
 */
export async function savePng(picture, widthUm, name) {
  const shown = picture.getBoundingClientRect();
  const width = Math.max(LEAST_PNG_WIDTH, picture instanceof HTMLImageElement ? picture.naturalWidth : picture.width);
  const height = Math.round((width * shown.height) / shown.width);
  const pen = penOf(h("canvas", { width, height }));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(picture, 0, 0, width, height);
  if (widthUm) {
    const [{ share, text }, unit] = [scaleBar(widthUm), width / 200];
    const [right, bottom] = [width - 4 * unit, height - 4 * unit];
    Object.assign(pen, { fillStyle: "white", font: `${3.5 * unit}px sans-serif`, textAlign: "center" });
    pen.fillRect(right - share * width, bottom - unit, share * width, unit);
    pen.fillText(text, right - (share * width) / 2, bottom - 2.5 * unit);
  }
  saveFile(await new Promise((resolve) => pen.canvas.toBlob((blob) => blob && resolve(blob))), `${name}.png`);
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
