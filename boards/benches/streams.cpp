// Clocks a Verilator model, and moves words through its valid/ready streams.
//
// A lane is a source and a sink. Each works through a list of steps that streams.py writes, so
// nothing here knows of hashes or protocols. The structures have their twins in streams.py.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <random>
#include <vector>

struct Port {
    uint8_t* at;
    uint64_t bytes;
};

// `ours` is a source's valid or a sink's ready, and `theirs` the other half of the handshake.
// If `moved` is there, it marks the cycles to count in place of the handshake.
struct Pins {
    Port data;
    uint8_t *ours, *theirs, *moved;
    uint64_t first_byte_on_top, pause_chance, longest_pause;
};

enum Action : uint64_t { SET, EXPECT, IDLE, MOVE, MARK, POST, AWAIT };

struct Step {
    Action action;
    uint64_t value;
    Port port;
};

// Counts since the start of the run: all cycles, the busy ones, and those that took a lane's word.
struct Tally {
    uint64_t cycles, busy, taken;
};

// The words since the last mark, and the counts before the first of them and after the last.
struct Mark {
    uint64_t words;
    Tally before, after;
};

enum StopReason : int64_t { DONE, RUNNING, HUNGRY, HANGS, UNEXPECTED, STOPPED };

// Why `streams_run` returned. `words` were moved since the last mark, by the source and the sink.
struct StreamsStop {
    StopReason reason;
    uint64_t lane, cycles, words[2];
    uint8_t* port;
    uint64_t expected, found;
};

static uint64_t value_of(Port port) {
    uint64_t value = 0;
    std::memcpy(&value, port.at, std::min<uint64_t>(port.bytes, sizeof value));
    return value;
}

struct Side : Pins {
    bool is_source;
    std::mt19937_64 random;
    std::deque<Step> steps;
    std::vector<Step> expectations;
    // A source's words to come, from `sent` on, or those that a sink has taken.
    std::vector<uint8_t> words;
    size_t sent = 0;
    std::vector<Mark> marks;
    Mark mark{};
    uint64_t posts = 0, pause_left = 0, active_cycle = 0;

    Side(const Pins& pins, bool is_source, uint64_t seed)
        : Pins(pins), is_source(is_source), random(seed) {}

    // Take the steps that need no time. Returns whether there were any.
    bool advance(const Side& other) {
        bool has_advanced = false;
        for (; !steps.empty(); steps.pop_front(), has_advanced = true) {
            const Step& step = steps.front();
            if ((step.action == IDLE || step.action == MOVE) && step.value) break;
            if (step.action == AWAIT && other.posts < posts + step.value) break;
            if (step.action == POST) ++posts;
            if (step.action == MARK) marks.push_back(mark), mark = {};
            if (step.action == EXPECT) expect(step);
            if (step.action == SET)
                std::memcpy(step.port.at, &step.value, std::min<uint64_t>(step.port.bytes, 8));
        }
        action = steps.empty() ? AWAIT : steps.front().action;
        return has_advanced;
    }

    void expect(const Step& step) {
        for (Step& each : expectations)
            if (each.port.at == step.port.at) return void(each = step);
        expectations.push_back(step);
    }

    bool pauses() {
        if (!pause_left && random() % 65536 < pause_chance) {
            // Mostly short, and now and then long enough to drain a pipeline.
            uint64_t span = std::max<uint64_t>(longest_pause >> random() % 12, 1);
            pause_left = 1 + random() % span;
        }
        return pause_left && pause_left--;
    }

    // Set our pins for the cycle. An offered word stays, but a sink may change its mind.
    void drive() {
        if (is_offering) return;
        *ours = action == MOVE && !(pause_chance && pauses());
        if (!is_source) return;
        is_offering = *ours;
        if (is_offering) {
            copy_word(&words[sent], data.at);
            sent += data.bytes;
        } else if (pause_chance) {
            uint64_t noise = random();
            for (uint64_t byte = 0; byte < data.bytes; ++byte) data.at[byte] = noise >> byte % 57;
        }
    }

    bool counts() const { return moved ? *moved : *ours && *theirs; }

    // Look at the settled pins. Returns whether the current step has come closer to its end.
    bool sample(const Tally& before, const Tally& after) {
        bool moves = *ours && *theirs;
        // Before a reset has done its work, `moved` means nothing.
        if (counts() && (mark.words || action == MOVE)) {
            if (!mark.words++) mark.before = before;
            mark.after = after;
        }
        if (!moves && action != IDLE) return false;
        --steps.front().value;
        active_cycle = before.cycles;
        is_offering = false;
        if (moves && !is_source) {
            words.resize(words.size() + data.bytes);
            copy_word(data.at, &words[words.size() - data.bytes]);
        }
        return true;
    }

    const Step* broken_expectation() const {
        if (*ours && *theirs)
            for (const Step& step : expectations)
                if (value_of(step.port) != step.value) return &step;
        return nullptr;
    }

  private:
    // That of the current step.
    Action action = AWAIT;
    bool is_offering = false;

    void copy_word(const uint8_t* from, uint8_t* to) const {
        if (first_byte_on_top) std::reverse_copy(from, from + data.bytes, to);
        else std::copy_n(from, data.bytes, to);
    }
};

struct Lane {
    Side source, sink;
    bool is_closed = false;
    uint64_t taken = 0;

    bool is_done() const { return source.steps.empty() && sink.steps.empty(); }
};

struct Wiring {
    void* model;
    bool (*eval)(void*);
    uint8_t *clk, *busy;
    uint64_t watchdog_cycles;
};

struct Streams : Wiring {
    std::vector<Lane> lanes;
    uint64_t cycles = 0, busy_cycles = 0;
    std::vector<Port> recorded;
    std::vector<uint8_t> recording;

    Side& side(size_t number) {
        Lane& lane = lanes[number / 2];
        return number % 2 ? lane.sink : lane.source;
    }

    StreamsStop status(StopReason reason, const Lane& lane) const {
        uint64_t number = &lane - lanes.data();
        return {reason, number, cycles, {lane.source.mark.words, lane.sink.mark.words}};
    }

    // No cycle passes while a source waits for its steps, so counts do not depend on the host.
    StreamsStop run(uint64_t max_cycles) {
        // Steps advance only after a word or an idle cycle. Most cycles have neither.
        for (bool has_stepped = true; max_cycles--; ++cycles) {
            if (has_stepped) {
                bool is_done = true;
                for (Lane& lane : lanes) {
                    while (lane.source.advance(lane.sink) | lane.sink.advance(lane.source)) {}
                    if (lane.source.steps.empty() && !lane.is_closed) return status(HUNGRY, lane);
                    is_done &= lane.is_done();
                }
                if (is_done) return status(DONE, lanes[0]);
            }
            for (Lane& lane : lanes) lane.source.drive(), lane.sink.drive();
            if (!clock(0)) return status(STOPPED, lanes[0]);
            for (auto [at, bytes] : recorded) recording.insert(recording.end(), at, at + bytes);
            uint64_t busy_before = busy_cycles;
            busy_cycles += busy && *busy;
            has_stepped = false;
            for (Lane& lane : lanes) {
                Tally before{cycles, busy_before, lane.taken};
                Tally after{cycles + 1, busy_cycles, lane.taken += lane.source.counts()};
                has_stepped |= lane.source.sample(before, after) | lane.sink.sample(before, after);
                if (const Step* broken = lane.sink.broken_expectation()) {
                    StreamsStop fault = status(UNEXPECTED, lane);
                    fault.port = broken->port.at, fault.expected = broken->value;
                    fault.found = value_of(broken->port);
                    return fault;
                }
                uint64_t active = std::max(lane.source.active_cycle, lane.sink.active_cycle);
                bool hangs = cycles - active >= watchdog_cycles && !lane.is_done();
                if (hangs) return status(HANGS, lane);
            }
            if (!clock(1)) return status(STOPPED, lanes[0]);
        }
        return status(RUNNING, lanes[0]);
    }

    bool clock(uint8_t level) {
        *clk = level;
        return eval(model);
    }
};

#define API extern "C" __attribute__((visibility("default")))

// `pins` holds each lane's source and then its sink, which is also how sides are numbered.
API Streams* streams_create(const Wiring* wiring, const Pins* pins, size_t lanes, uint64_t seed) {
    Streams* streams = new Streams{*wiring};
    std::mt19937_64 seeds(seed);
    for (const Pins* pair = pins; pair < pins + 2 * lanes; pair += 2)
        streams->lanes.push_back({{pair[0], true, seeds()}, {pair[1], false, seeds()}});
    return streams;
}

API void streams_destroy(Streams* streams) { delete streams; }

API void streams_feed(Streams* streams, size_t number, const Step* steps, size_t count,
                      const uint8_t* words, size_t bytes) {
    Side& side = streams->side(number);
    side.steps.insert(side.steps.end(), steps, steps + count);
    side.words.erase(side.words.begin(), side.words.begin() + side.sent);
    side.sent = 0;
    side.words.insert(side.words.end(), words, words + bytes);
}

API void streams_close(Streams* streams, size_t lane) { streams->lanes[lane].is_closed = true; }

API void streams_record(Streams* streams, const Port* ports, size_t count) {
    streams->recorded.assign(ports, ports + count);
}

API void streams_run(Streams* streams, uint64_t max_cycles, StreamsStop* status) {
    *status = streams->run(max_cycles);
}

// Hand over what has gathered. It stays valid until the next run.
template <typename T>
static void take(std::vector<T>& from, Port* into) {
    *into = {reinterpret_cast<uint8_t*>(from.data()), from.size() * sizeof(T)};
    from.clear();
}

API void streams_marks(Streams* streams, size_t side, Port* into) {
    take(streams->side(side).marks, into);
}

API void streams_words(Streams* streams, size_t side, Port* into) {
    take(streams->side(side).words, into);
}

API void streams_recording(Streams* streams, size_t, Port* into) { take(streams->recording, into); }
