// What every model of a USB chip has: the bytes between the host and its pins, the pauses that USB
// puts between them, and a way to find its pins and figures.

#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <random>
#include <vector>

// All times are in picoseconds.
struct Usb {
    std::deque<uint8_t> to_board;
    std::vector<uint8_t> to_host;
    // How many bytes fit on the way to the host, and how many were lost for want of room.
    size_t room = SIZE_MAX;
    int64_t overruns = 0;
    // For a chip that reads only when it is told to: the bytes that are still wanted.
    int64_t wanted = 0;
    // For a chip that gives the FPGA a clock: the host has stopped it.
    bool clock_stopped = false;
    // After a byte, the chip pauses with this chance in 1024, for up to `stall_cycles`.
    uint32_t stall_chance = 0, stall_cycles = 0;
    std::minstd_rand random;
    // How long a byte takes on the cable, and when the next may follow in either direction.
    int64_t byte_time = 0, next_in = 0, next_out = 0;
    const char* violation = nullptr;

    bool is_full() const { return to_host.size() >= room; }

    int64_t stall() {
        return stall_chance && random() % 1024 < stall_chance ? 1 + random() % stall_cycles : 0;
    }

    // The chip buffers, so a byte that the FPGA takes a little late does not delay the next.
    void carry_in(int64_t now) { next_in = std::max(next_in, now - byte_time) + byte_time; }

    // Both directions share the cable, so a reply holds up the requests too.
    int64_t carry_out(int64_t now) {
        carry_in(now);
        return next_out = std::max(next_out, now - byte_time) + byte_time;
    }

    bool require(bool holds, const char* what) {
        if (!holds && !violation) violation = what;
        return holds;
    }
};

// `pin` finds a pin of the PHY by its name, and `figure` a field of the chip's description in
// `protocol`. `period` is that of the FPGA's `clk`, and `settle` evaluates the FPGA.
struct Socket {
    Usb& usb;
    uint8_t* (*pin)(const char*);
    int64_t (*figure)(const char*);
    int64_t period;
    std::function<void()> settle;

    int64_t ns(const char* name) const { return 1000 * figure(name); }
};

class Chip {
  public:
    explicit Chip(const Socket& socket) : usb(socket.usb), period(socket.period) {}
    virtual ~Chip() = default;

    // Look at the pins just after a clock edge at `now`, and set them for the next edge.
    virtual void step(int64_t now) = 0;

    // Whether the chip is only pausing, so that silence says nothing about the FPGA.
    virtual bool pausing(int64_t now) const = 0;

  protected:
    Usb& usb;
    int64_t period;
};
