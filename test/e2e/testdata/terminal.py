"""Plays a shell with job control: terminal.py OMPTEL prints what came of each key."""
import os
import pty
import signal
import sys

PROGRAM = 'while read line; do echo "got $line"; done'


def await_text(terminal: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        seen += os.read(terminal, 1)


signal.alarm(120)
terminal, job_side = pty.openpty()
os.setsid()
os.close(os.open(os.ttyname(job_side), os.O_RDWR))  # makes it the controlling terminal
job = os.fork()
if job == 0:
    os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(job_side, os.getpid())
    for number in signal.SIGTTOU, signal.SIGINT, signal.SIGTSTP:
        signal.signal(number, signal.SIG_DFL)
    for descriptor in range(3):
        os.dup2(job_side, descriptor)
    os.execv(sys.argv[1], [sys.argv[1], "run", "sh", "-c", f"sh -c '{PROGRAM}'; :"])

os.write(terminal, b"one\n")
await_text(terminal, b"got one")
os.write(terminal, b"\x1a")
print("stopped by", os.WSTOPSIG(os.waitpid(job, os.WUNTRACED)[1]))
os.killpg(job, signal.SIGCONT)
os.write(terminal, b"two\n")
await_text(terminal, b"got two")
os.write(terminal, b"\x03")
print("ended by", os.WTERMSIG(os.waitpid(job, 0)[1]), flush=True)
os._exit(0)
