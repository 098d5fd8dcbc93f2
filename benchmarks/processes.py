"""What a service's process has used, under Linux."""

from pathlib import Path

import psutil


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def peak_gb(process: psutil.Process) -> float:
    """Its highest resident memory, mapped files included."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def forget_peak(process: psutil.Process) -> None:
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")
