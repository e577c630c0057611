"""Runs a command in a terminal of 100 by 30, which shrinks to 61 by 17 at SIGUSR1. Then says if it is in raw mode."""

import fcntl, os, select, signal, struct, subprocess, sys, termios

master, slave = os.openpty()


def resize(columns, rows):
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))


resize(100, 30)
signal.signal(signal.SIGUSR1, lambda *_: resize(61, 17))
child = subprocess.Popen(
    sys.argv[1:],
    stdin=slave,
    stdout=slave,
    stderr=slave,
    start_new_session=True,
    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
)
while (ready := select.select([0, master], [], [], 0.05)[0]) or child.poll() is None:
    for source in ready:
        os.write(master if source == 0 else 1, os.read(source, 4096))
print("raw:", not termios.tcgetattr(slave)[3] & termios.ICANON)
sys.exit(child.returncode)
