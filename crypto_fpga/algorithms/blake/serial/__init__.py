"""BLAKE-256 on a single, pipelined G function that starts a column or a diagonal in each cycle.

G is four quarters, each an XOR and a sum. The first diagonal needs a word of every column, but it
needs c and d later than a and b, and gets d sooner than b. With the columns in the order 2 1 3 0
and the diagonals in the order 1 2 0 3, one idle cycle between half rounds is enough, and each row
is reordered in the same way in both directions:

    slot                      0  1  2  3
    a is from the last pass's 1  0  3  2
    b                         0  2  1  3
    c                         2  3  0  1
    d                         3  1  2  0

A pass is the four slots of each message and the idle cycle. A block is 29 passes: the chain pass,
which folds the block before into h and starts v from it, and 28 half rounds. With two messages
there is a register between each XOR and its sum, so the clock is faster.
"""
