import ctypes
import multiprocessing
import sys

library = ctypes.CDLL(sys.argv[1])


def work() -> None:
    assert [library.bump(i) for i in range(5)] == [1, 2, 3, 4, 5]


first: int = library.bump(0)
workers = [multiprocessing.get_context("fork").Process(target=work) for _ in range(3)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print(first, [worker.exitcode for worker in workers])
