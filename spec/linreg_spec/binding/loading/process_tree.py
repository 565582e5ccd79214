"""A child process with all that it starts. They end together, even if the checker is killed."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

# Waits for the checker's end of a pipe to close, as it does even when the checker is killed.
_SENTINEL = 'read line; kill -s KILL -- "-$1"; rm -rf -- "$2"'
_CREATE_SUSPENDED = 0x4

if sys.platform == "win32":
    import psutil
    import win32job

    class ProcessTree:
        """A job, which Windows ends when its last handle is closed."""

        def __init__(self, command: list[str], **options: Any) -> None:
            self._job = win32job.CreateJobObject(None, "")
            kind = win32job.JobObjectExtendedLimitInformation
            limits = win32job.QueryInformationJobObject(self._job, kind)
            basic = limits["BasicLimitInformation"]
            basic["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, kind, limits)
            # It must be in the job before it can start anything.
            self.child = subprocess.Popen(command, creationflags=_CREATE_SUSPENDED, **options)
            win32job.AssignProcessToJobObject(self._job, self.child._handle)
            psutil.Process(self.child.pid).resume()

        def guard(self, scratch: str) -> None:
            """The job already does."""

        def kill(self) -> None:
            win32job.TerminateJobObject(self._job, 1)

        def close(self) -> None:
            self.kill()

else:

    class ProcessTree:
        """A process group."""

        def __init__(self, command: list[str], **options: Any) -> None:
            self.child = subprocess.Popen(command, start_new_session=True, **options)

        def guard(self, scratch: str) -> None:
            """Should the checker be killed, end the group and remove its folder."""
            self._sentinel = subprocess.Popen(
                ["/bin/sh", "-c", _SENTINEL, "sentinel", str(self.child.pid), scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self.child.pid, signal.SIGKILL)

        def close(self) -> None:
            self.kill()
            self._sentinel.kill()
            self._sentinel.communicate()


def memory_in_use(pid: int) -> int:
    import psutil

    with suppress(psutil.Error):
        child = psutil.Process(pid)
        return sum(one.memory_info().rss for one in [child, *child.children(recursive=True)])
    return 0
