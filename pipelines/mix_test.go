package pipelines_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

// mix makes a random feed, and traffic for it with a random rate for each kind of fault.
type mix struct {
	*rand.Rand
	partitions int32
	rates      map[string]float64
	events     []event
}

func newMix(seed uint64) *mix {
	m := &mix{Rand: rand.New(rand.NewPCG(seed, 0)), rates: map[string]float64{}}
	m.partitions = 1 + m.Int32N(4)
	return m
}

func pick[T any](m *mix, choices ...T) T { return choices[m.IntN(len(choices))] }

// hits reports whether a kind of fault strikes this time.
func (m *mix) hits(fault string) bool {
	if _, known := m.rates[fault]; !known {
		m.rates[fault] = pick(m, 0, 0.01, 0.05, 0.2)
	}
	return m.Float64() < m.rates[fault]
}

func (m *mix) settings() string {
	const all = "{total: {sum: amount}, least: {min: amount}, most: {max: user.age}, typical: {mean: amount}}"
	return strings.Join([]string{
		"timezone: " + pick(m, "UTC", "Europe/Berlin", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"),
		"window: " + pick(m, "10s", "1m", "7m", "1h", "24h"),
		"out_of_orderness: " + pick(m, "0s", "5s", "1m"),
		"allowed_lateness: " + pick(m, "0s", "30s", "10m"),
		"fingerprint: " + pick(m, "sha256", "crc32c"),
		"restarts: " + pick(m, "conflict", "allow"),
		"group_by: " + pick(m, "[]", "[source]", "[region]", "[user.tier, source, region]"),
		"measures: " + pick(m, all, all, all, "{}"),
		"max_dead_letters: " + pick(m, "100%", "100%", "10%"),
		"tolerance: " + pick(m, "none", "none", "5%"),
		"max_frame: 400B",
	}, ", ")
}

// traffic returns the messages of a few sources, in order of arrival. Their event times run across midnight.
func (m *mix) traffic(midnight feed.Time) []event {
	for source := range 1 + m.Uint32N(6) {
		e := event{partition: m.Int32N(m.partitions)}
		e.Source, e.Epoch = pick(m, source, math.MaxUint32-source), pick[uint32](m, 0, 0, 7)
		first := pick[uint64](m, 0, 1, 1<<40, math.MaxUint64-200)
		pace := pick(m, 2*time.Second, 20*time.Second, 2*time.Minute)
		e.Seq, e.Time = first, int64(midnight.Add(-50*pace))
		for range 100 {
			e.Seq, e.Time = e.Seq+1, e.Time+m.Int64N(2*pace.Milliseconds())
			if m.hits("reboot") && m.IntN(4) == 0 {
				e.Seq, e.Epoch = e.Seq-m.Uint64N(min(e.Seq-first, 8)+1), e.Epoch+m.Uint32N(2)
			}
			m.record(e.saying(m.payload()))
		}
	}
	slices.SortStableFunc(m.events, func(a, b event) int { return cmp.Compare(a.arrived, b.arrived) })
	var messages []event
	for _, e := range m.events {
		if m.hits("a producer's clock is behind") { // so the layers may pick different copies
			e.arrived -= m.upTo(4 * time.Minute)
		}
		if last := len(messages) - 1; last >= 0 && messages[last].partition == e.partition && m.hits("batched") {
			messages[last].raw = slices.Concat(messages[last].raw, e.raw)
		} else {
			messages = append(messages, e)
		}
	}
	return messages
}

func (m *mix) upTo(d time.Duration) feed.Time { return feed.Time(m.Int64N(d.Milliseconds())) }

func (m *mix) delay() feed.Time {
	return m.upTo(pick(m, time.Second, time.Minute, 20*time.Minute, 3*time.Hour))
}

// record sends a record, and any copies of it.
func (m *mix) record(e event) {
	e.arrived = feed.Time(e.Time)
	for range 2 {
		rival := e
		switch {
		case m.hits("other payload"):
			rival = e.saying(m.payload())
		case m.hits("other time"):
			rival.Time -= int64(m.delay())
		case m.hits("duplicate"):
		default:
			continue
		}
		for range 1 + m.IntN(2) {
			m.emit(rival.arriving(e.arrived + m.delay()))
		}
	}
	if m.hits("delayed") {
		e.arrived += m.delay()
	}
	if !m.hits("dropped") {
		m.emit(e)
	}
}

func (m *mix) payload() string {
	if m.hits("bad payload") && m.IntN(3) == 0 {
		return pick(m, ``, `[1]`, `{"amount":"many"}`, `{"amount":true}`, `{"amount":1`, `{"pad":"`+strings.Repeat("x", 400)+`"}`)
	}
	cents := fmt.Sprintf("%d.%02d", m.IntN(200)-20, m.IntN(100))
	fields := []string{
		`"amount":` + pick(m, cents, cents, cents, `"`+cents+`"`, "0.1", "12e-3", "98765432109876543210.000000001", "null"),
		`"region":` + pick(m, `"eu"`, `"us"`, `"\u0065u"`, `"<é\n>"`, `""`, "7", "null"),
		fmt.Sprintf(`"user":{"age":%d,"tier":%s}`, m.IntN(90), pick(m, `"gold"`, "true", "null")),
	}
	return "{" + strings.Join(slices.DeleteFunc(fields, func(string) bool { return m.hits("missing field") }), ",") + "}"
}

// emit encodes a frame in one of its forms, and may damage it.
func (m *mix) emit(e event) {
	if e.Algorithm = pick(m, frame.None, frame.None, frame.SHA256, frame.CRC32C); e.Algorithm != frame.None {
		if e.Claim = e.Algorithm.Append(nil, e.Payload); m.hits("tampered") {
			e.Payload = []byte(m.payload())
		}
	}
	if m.hits("wrong clock") && m.IntN(3) == 0 {
		e.Time = pick(m, 0, -1, math.MinInt64, math.MaxInt64, int64(e.arrived.Add(time.Hour)), int64(e.arrived.Add(5*time.Minute)))
	}
	if e.raw = e.Append(nil); e.raw[4] == 1 && m.hits("legacy") {
		body := e.raw[:len(e.raw)-4]
		body[6] = 27
		e.raw = binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(pick(m, body, slices.Concat(body[:23], body[27:]))))
	}
	if m.hits("corrupt") {
		flipped, i := bytes.Clone(e.raw), m.IntN(len(e.raw))
		flipped[i] ^= 1 << m.IntN(8)
		e.raw = pick(m, flipped, flipped, e.raw[:i], slices.Concat(e.raw[:i], e.raw), []byte(`{"amount":1}`))
	}
	m.events = append(m.events, e)
}
