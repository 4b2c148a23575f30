"""A runner that loses nothing: it recalls an interrupted run, and loads a lost board again."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from crypto_fpga.message import Message
from host.driver.runners import BoardRunner, OnSent, Replies
from host.on_board.journal import Journal, JournalEntry, fingerprint
from protocol.errors import BoardError

# A board that is lost so often at one message is not coming back.
MAX_LOSSES = 3


class ResumingRunner:
    """`connect` loads the board and opens it. It is not called while the journal has the replies.

    resumed : The replies that came from the journal.
    """

    def __init__(
        self, journal: Journal, connect: Callable[[], BoardRunner], say: Callable[[str], object]
    ):
        self._journal, self._connect, self._say = journal, connect, say
        self._board: BoardRunner | None = None
        self._earlier_retries = self.reconnections = self.resumed = 0
        if setup := journal.open():
            say("going on from an interrupted run; --restart would measure it all again")
            self.setup = setup
            return
        try:
            self.setup = self._connected().setup
            journal.add(self.setup)
        except BaseException:
            self.close()
            raise

    @property
    def retries(self) -> int:
        return self._earlier_retries + (self._board.retries if self._board else 0)

    def run(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies:
        waiting = iter(messages)
        for message in waiting:
            entry = self._journal.recall(message)
            if entry is None:
                yield from self._measure(message, waiting, on_sent)
                return
            self.resumed += 1
            self._earlier_retries, self.reconnections = entry.retries, entry.reconnections
            if on_sent:
                on_sent(message.bits // 8)
            yield message, entry.digest, entry.cycles

    def close(self) -> None:
        self._disconnect()
        self._journal.close()

    def _measure(self, first: Message, rest: Iterator[Message], on_sent: OnSent | None) -> Replies:
        unanswered, losses = deque([first]), 0

        def messages() -> Iterator[Message]:
            yield from list(unanswered)
            for message in rest:
                unanswered.append(message)
                yield message

        while True:
            board = self._connected()
            try:
                for message, digest, cycles in board.run(messages(), on_sent):
                    unanswered.popleft()
                    losses = 0
                    entry = JournalEntry(
                        fingerprint(message), digest, cycles, self.retries, self.reconnections
                    )
                    self._journal.add(entry)
                    yield message, digest, cycles
                return
            except BoardError:
                losses += 1
                if losses == MAX_LOSSES or self._still_runs(board):
                    raise
            self._say("the board was lost")
            self._disconnect()
            self.reconnections += 1

    def _still_runs(self, board: BoardRunner) -> bool:
        """If the design still answers, the fault was the core's, and would only come again."""
        try:
            return board.device.descriptor().design_hash == self.setup.design_hash
        except BoardError:
            return False

    def _connected(self) -> BoardRunner:
        self._board = self._board or self._connect()
        return self._board

    def _disconnect(self) -> None:
        if board := self._board:
            self._earlier_retries, self._board = self.retries, None
            board.close()
