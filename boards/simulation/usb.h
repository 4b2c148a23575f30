// The bytes between the host and the USB chip's pins, and the pauses that USB puts between them.

#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <random>
#include <vector>

// All times are in picoseconds.
struct Usb {
    std::deque<uint8_t> to_board;
    std::vector<uint8_t> to_host;
    // After a byte, the chip pauses with this chance in 1024, for up to `stall_cycles`.
    uint32_t stall_chance = 0, stall_cycles = 0;
    std::minstd_rand random;
    // How long a byte takes on the cable, and when the next may follow in either direction.
    int64_t byte_time = 0, next_in = 0, next_out = 0;
    const char* violation = nullptr;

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
