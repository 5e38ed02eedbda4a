"""Giving Dask's workers their units one by one, as the coordinator orders."""

import time
from collections import Counter
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import Future

from .. import _native
from .._plan import Plan, Unit
from ._session import Session, too_many_deaths
from ._worker import Outputs

ROLL_CALL_SECONDS = 1.0
MOST_DEATHS = 3
"""How many workers may be lost while they have one unit."""


class Assignment(NamedTuple):
    number: int
    address: str
    requests: dict[str, Future[Any]]
    """What it waits for, by the worker that hands that over."""


class Dispatcher:
    def __init__(self, session: Session, plan: Plan, coordinator: _native.Coordinator) -> None:
        self._session, self._plan, self._coordinator = session, plan, coordinator
        self._assignments: dict[Future[Any], Assignment] = {}
        self._ended: SimpleQueue[Future[Any]] = SimpleQueue()
        self._deaths = Counter[int]()
        self._next_roll_call = 0.0

    def run(self, count: Callable[[Unit], None]) -> None:
        """Runs every unit, and calls `count` with each as it ends. A failure cancels the rest."""
        self._session.share_scratch(self._coordinator.scratch())
        try:
            self._share_out()
            for _ in self._plan.units:
                count(self._plan.units[self._finish_one()])
        finally:
            self._session.cancel(self._assignments)

    def _finish_one(self) -> int:
        while True:
            if time.monotonic() >= self._next_roll_call:
                self._next_roll_call = time.monotonic() + ROLL_CALL_SECONDS
                if self._session.call_roll():
                    self._share_out()
            self._fill()
            try:
                future = self._ended.get(timeout=ROLL_CALL_SECONDS)
            except Empty:
                continue
            # Any other has lost its worker, which the roll call sees to.
            if future in self._assignments and future.status in ("finished", "error", "cancelled"):
                return self._finish(future)

    def _finish(self, future: Future[Any]) -> int:
        if future.status in ("error", "cancelled"):
            future.result()
        number = self._assignments.pop(future).number
        self._coordinator.finish(number)
        return number

    def _share_out(self) -> None:
        machines = self._session.machines
        lost = {
            future: assignment
            for future, assignment in self._assignments.items()
            if not machines.keys() >= {assignment.address, *assignment.requests}
        }
        self._session.cancel(lost)
        for future, (number, address, _) in lost.items():
            del self._assignments[future]
            self._deaths[number] += address not in machines
            if self._deaths[number] > MOST_DEATHS:
                raise too_many_deaths(self._plan.units[number].name)
        shares = self._coordinator.share_out(list(machines.values()), [number for number, _, _ in lost.values()])
        running = [(address, number) for number, address, _ in self._assignments.values()]
        for address, share in zip(machines, shares, strict=True):
            numbers = [number for where, number in running if where == address] + share
            self._session.foresee(address, [self._plan.units[number] for number in numbers])

    def _fill(self) -> None:
        """With one unit to spare, a thread that finishes need not wait for word from here."""
        loads = Counter(assignment.address for assignment in self._assignments.values())
        for place, (address, machine) in enumerate(self._session.machines.items()):
            for running in range(loads[address], machine.threads + 1):
                if (order := self._coordinator.next(place, running, machine.memory_bytes)) is None:
                    break
                self._submit(address, *order)

    def _submit(self, address: str, number: int, outputs: Outputs, wanted: list[tuple[int, Outputs]]) -> None:
        session, unit = self._session, self._plan.units[number]
        addresses = list(session.machines)
        requests = {addresses[place]: session.submit_request(addresses[place], unit, held) for place, held in wanted}
        future = session.submit_unit(address, unit, outputs, list(requests.values()))
        self._assignments[future] = Assignment(number, address, requests)
        future.add_done_callback(self._ended.put)
