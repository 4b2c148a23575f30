// The simulated circuit board: two FPGA models wired pin to pin, and the USB chip.

#include <algorithm>
#include <future>
#include <memory>
#include <string>

#include "chips/ftdi_fifo.h"
#include "chips/ftdi_sync_fifo.h"
#include "chips/ftdi_uart.h"
#include "chips/sam3u_bus.h"

// `kind` is the name of the chip's class in `protocol`.
static Chip* make_chip(const std::string& kind, const Socket& socket) {
    if (kind == "FifoTiming") return new FtdiFifo(socket);
    if (kind == "SyncFifo") return new FtdiSyncFifo(socket);
    if (kind == "UartTiming") return new FtdiUart(socket);
    if (kind == "Sam3uBus") return new Sam3uChip(socket);
    return nullptr;
}

// The structures that Python fills in have their twins in board.py.
struct Fpga {
    void* model;
    bool (*eval)(void*);
    uint8_t* clk;

    bool clock(uint8_t level) {
        *clk = level;
        return eval(model);
    }
};

// In the order of WIRES in protocol/link.py.
struct LinkPins {
    uint8_t *rst_n, *init, *load, *fetch, *eom;
    uint16_t* idata;
    uint8_t *ack, *busy;
    uint16_t* odata;
};

// `crypto` is null if `control` is a whole board. The last three serve only to make the chip.
struct Wiring {
    Fpga control, crypto;
    LinkPins control_link, crypto_link;
    uint8_t *tick, *settle, *working;
    int64_t period;
    const char* kind;
    uint8_t* (*pin)(const char*);
    int64_t (*figure)(const char*);
};

struct Board : Wiring {
    Usb usb;
    std::unique_ptr<Chip> chip{
        make_chip(kind, {usb, pin, figure, period, [this] { control.eval(control.model); }})};
    uint8_t never = 0;
    int64_t now = 0, quiet = 0;
    // The link's wires at each edge of the crypto clock, packed from bit 0 in the order of WIRES.
    std::vector<uint64_t> recording;
    size_t recording_limit = 0;
    // Last, so that it is joined before anything that it uses is destroyed.
    std::future<void> ahead;

    explicit Board(const Wiring& wiring) : Wiring(wiring) {
        if (!crypto.model) tick = settle = working = &never;
    }

    bool has_work() const { return !usb.to_board.empty() || *working; }

    bool cycle() {
        control.clock(0);
        // The crypto clock is the inverse of ours, and stops; a stopped model needs no time.
        if ((*tick || *settle) && !run_crypto(*tick)) return false;
        control.clock(1);
        now += period;
        chip->step(now);
        return !usb.violation;
    }

    bool run_crypto(bool with_edge) {
        LinkPins &ours = control_link, &theirs = crypto_link;
        *theirs.rst_n = *ours.rst_n;
        *theirs.init = *ours.init;
        *theirs.load = *ours.load;
        *theirs.fetch = *ours.fetch;
        *theirs.eom = *ours.eom;
        *theirs.idata = *ours.idata;
        if (!crypto.clock(0) || (with_edge && !crypto.clock(1))) return false;
        *ours.ack = *theirs.ack;
        *ours.busy = *theirs.busy;
        *ours.odata = *theirs.odata;
        if (with_edge && recording.size() < recording_limit)
            recording.push_back(*ours.rst_n | *ours.init << 1 | *ours.load << 2 | *ours.fetch << 3 |
                                *ours.eom << 4 | *ours.idata << 5 | *ours.ack << 21 |
                                *ours.busy << 22 | uint64_t(*ours.odata) << 23);
        return true;
    }
};

// The board, once it has stopped running ahead.
static Board& halted(Board* board) {
    if (board->ahead.valid()) board->ahead.get();
    return *board;
}

#define API extern "C" __attribute__((visibility("default")))

API Board* board_create(const Wiring* wiring) {
    Board* board = new Board(*wiring);
    if (!board->chip) {
        delete board;
        return nullptr;
    }
    board->control.clock(0);
    board->chip->step(0);
    return board;
}

API void board_destroy(Board* board) { delete board; }

API void board_set_stalls(Board* board, uint32_t chance, uint32_t cycles, uint32_t seed) {
    halted(board).usb.stall_chance = chance;
    board->usb.stall_cycles = cycles;
    board->usb.random.seed(seed);
}

API void board_set_byte_time(Board* board, int64_t time) { halted(board).usb.byte_time = time; }

API void board_write(Board* board, const uint8_t* data, size_t size) {
    std::deque<uint8_t>& queue = halted(board).usb.to_board;
    queue.insert(queue.end(), data, data + size);
}

API void board_ask(Board* board, int64_t size) { halted(board).usb.wanted = size; }

API void board_stop_clock(Board* board, int stopped) {
    halted(board).usb.clock_stopped = stopped;
    board->quiet = 0;
}

API int64_t board_waiting(Board* board) { return halted(board).usb.to_board.size(); }

API int64_t board_overruns(Board* board) { return halted(board).usb.overruns; }

// Run for at most `limit` cycles, and less once the board has taken all its input and either has
// just finished a reply or has been quiet for `patience` cycles. Returns whether it has been so
// quiet, or -1 after a fault. The host has `room` for so many bytes meanwhile.
API int board_run(Board* board, int64_t limit, int64_t patience, size_t room) {
    const int64_t REPLY_GAP = 24;
    Usb& usb = halted(board).usb;
    usb.room = room;
    size_t replied = usb.to_host.size();
    int64_t& quiet = board->quiet;
    while (limit--) {
        if (!board->cycle()) return -1;
        bool active =
            board->has_work() || usb.to_host.size() != replied || board->chip->pausing(board->now);
        replied = usb.to_host.size();
        quiet = active ? 0 : quiet + 1;
        if (quiet > patience) return 1;
        if (replied && quiet > REPLY_GAP) break;
    }
    return 0;
}

// Work on the waiting input in another thread, while the host digests the last replies. Where it
// stops depends only on the input, so runs repeat exactly. A fault stays for `board_run` to find.
API void board_run_ahead(Board* board, int64_t limit) {
    if (!halted(board).has_work()) return;
    board->ahead = std::async(std::launch::async, [board, limit] {
        for (int64_t left = limit; left-- && board->has_work() && board->cycle();) {}
    });
}

template <typename T>
static size_t take(std::vector<T>& from, T* into, size_t size) {
    size = std::min(size, from.size());
    std::copy_n(from.begin(), size, into);
    from.erase(from.begin(), from.begin() + size);
    return size;
}

API size_t board_read(Board* board, uint8_t* data, size_t size) {
    return take(halted(board).usb.to_host, data, size);
}

API void board_record(Board* board, size_t limit) {
    halted(board).recording.clear();
    board->recording_limit = limit;
}

API size_t board_recording(Board* board, uint64_t* samples, size_t size) {
    return take(halted(board).recording, samples, size);
}

API const char* board_violation(Board* board) { return halted(board).usb.violation; }

API int64_t board_picoseconds(Board* board) { return halted(board).now; }
