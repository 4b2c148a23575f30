// The pins of an FTDI chip as a UART. It keeps its own time, and sends bytes back to back.

#pragma once

#include "usb.h"

// Named as at the FPGA.
struct UartPins {
    uint8_t *rx, *tx;
};

class FtdiUart {
  public:
    FtdiUart(Usb& usb, UartPins pins, int64_t bit_time, int64_t period)
        : usb(usb), pins(pins), bit_time(bit_time), period(period) {}

    // Look at the pins just after a clock edge at `now`, and set them for the next edge.
    void step(int64_t now) {
        send(now + period);
        receive(now);
    }

    // Whether a byte is on its way, so that silence says nothing about the FPGA.
    bool pausing(int64_t now) const { return now < next_bit_at || received_bits >= 0; }

  private:
    static constexpr int FRAME_BITS = 10;

    void send(int64_t next) {
        if (next < next_bit_at) return;
        if (!unsent) {
            if (usb.to_board.empty()) {
                *pins.rx = 1;
                return;
            }
            // The start bit, the byte and the stop bit, whose 1 also marks the end.
            unsent = (0x100 | usb.to_board.front()) << 1;
            usb.to_board.pop_front();
            next_bit_at = std::max(next_bit_at, next - period);
        }
        *pins.rx = unsent & 1;
        unsent >>= 1;
        next_bit_at += bit_time + (unsent ? 0 : usb.stall() * period);
    }

    void receive(int64_t now) {
        if (received_bits < 0) {
            if (was_high && !*pins.tx) {
                received = received_bits = 0;
                sample_at = now + bit_time / 2;
            }
            was_high = *pins.tx;
        } else if (now >= sample_at) {
            received |= *pins.tx << received_bits;
            sample_at += bit_time;
            if (++received_bits < FRAME_BITS) return;
            usb.require(!(received & 1), "start bit too short");
            usb.require(*pins.tx, "no stop bit");
            usb.to_host.push_back(received >> 1);
            received_bits = -1;
            was_high = true;
        }
    }

    Usb& usb;
    UartPins pins;
    int64_t bit_time, period;
    // The line idles for a bit before the first byte.
    int64_t next_bit_at = 0, sample_at = 0;
    int unsent = 1, received = 0, received_bits = -1;
    bool was_high = false;
};
