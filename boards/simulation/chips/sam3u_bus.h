// The memory bus of the CW305's SAM3U, with the strobes of `Sam3uBus` in protocol/cw305.py. It has
// a clock of its own, and its accesses follow each other as closely as the bus allows.

#pragma once

#include "usb.h"

class Sam3uChip : public Chip {
  public:
    explicit Sam3uChip(const Socket& socket)
        : Chip(socket), settle(socket.settle), bus_period(1000000000000 / socket.figure("bus_hz")),
          clock(socket.pin("clock")), ce_n(socket.pin("ce_n")), rd_n(socket.pin("rd_n")),
          wr_n(socket.pin("wr_n")), data_i(socket.pin("data_i")), data_o(socket.pin("data_o")),
          data_oe(socket.pin("data_oe")) {}

    void step(int64_t now) override {
        for (; next_edge < now + period; next_edge += bus_period)
            if (!usb.clock_stopped) bus_cycle();
    }

    bool pausing(int64_t) const override { return access != NONE || usb.wanted; }

  private:
    enum Access { NONE, WRITE, READ };
    static constexpr int ACCESS_CYCLES = 4;
    // The firmware takes far longer to get from one request to the next.
    static constexpr int TURN_CYCLES = 8;

    void bus_cycle() {
        if (access == NONE) start_access();
        *wr_n = !(access == WRITE && cycle < 3);
        *rd_n = !(access == READ && cycle > 0);
        *ce_n = *rd_n && !(access == WRITE && cycle == 1);
        // The byte is right only where NewAE's own design looks at it.
        *data_i = access == WRITE && cycle == 1 ? byte : ~byte;
        *clock = 0;
        settle();
        usb.require(*wr_n || !*data_oe, "both sides drive the bus");
        // A read byte must be there a cycle early, which leaves it a whole one for its way.
        if (access == READ && cycle == 2) byte = *data_o;
        if (access == READ && cycle >= 2)
            usb.require(*data_oe && *data_o == byte, "read data not steady");
        *clock = 1;
        settle();
        if (access != NONE && ++cycle == ACCESS_CYCLES) end_access();
    }

    void start_access() {
        if (pause && pause--) return;
        cycle = 0;
        if (!usb.to_board.empty()) {
            access = WRITE;
            byte = usb.to_board.front();
            usb.to_board.pop_front();
        } else if (usb.wanted) {
            access = READ;
        }
    }

    void end_access() {
        pause = usb.stall();
        if (access == READ) {
            usb.to_host.push_back(byte);
            if (!--usb.wanted) pause += TURN_CYCLES;
        }
        access = NONE;
    }

    std::function<void()> settle;
    int64_t bus_period, next_edge = 0, pause = 0;
    uint8_t *clock, *ce_n, *rd_n, *wr_n, *data_i, *data_o, *data_oe;
    Access access = NONE;
    int cycle = 0;
    uint8_t byte = 0;
};
