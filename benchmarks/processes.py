"""What a service's process has used, under Linux."""

from pathlib import Path

import psutil


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def peak_gb(process: psutil.Process) -> float:
    """Its highest resident memory, mapped files included."""
    return _status_gb(process, "VmHWM")


def own_gb(process: psutil.Process) -> float:
    """Its resident memory now, without the mapped files, which the system takes back when it needs to."""
    return _status_gb(process, "RssAnon")


def forget_peak(process: psutil.Process) -> None:
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")


def _status_gb(process: psutil.Process, name: str) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{name}:")[2].split()[0]) * 1024 / 1e9
