package history

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
)

// format is the version of what is stored.
const format = 1

// The file's buckets. The first three are keyed by a position and a number. The
// sequence of the first two counts their rows. Values of the first four end with a checksum.
var (
	detailBucket  = []byte("detail")  // samples, by their match's number
	minuteBucket  = []byte("minutes") // the same, merged by the minute
	eventBucket   = []byte("events")  // events, by a number that rises
	matchBucket   = []byte("matches") // a match's number: its record as JSON
	sourceBucket  = []byte("sources") // an event's source: its highest number
	versionBucket = []byte("format")  // its sequence is the format
)

// position is a moment in the order of recording: an era, and a time in Unix
// seconds. A clock that is set back opens a new era. So positions never fall,
// nothing is overwritten, and the oldest data is always at the front.
type position uint64

const (
	timeBits = 40
	lastTime = 1<<timeBits - 1
)

func positionOf(era uint64, unix int64) position {
	return position(era<<timeBits | uint64(max(0, min(unix, lastTime))))
}

func (p position) era() uint64 { return uint64(p >> timeBits) }
func (p position) unix() int64 { return int64(p & lastTime) }

// next returns the position of a moment that comes after p, whatever the clock says.
func (p position) next(unix int64) position {
	if next := positionOf(p.era(), unix); next >= p {
		return next
	}
	return positionOf(p.era()+1, unix)
}

func (p position) key(number uint64) []byte {
	return binary.BigEndian.AppendUint64(numberKey(uint64(p)), number)
}

func numberKey(number uint64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, 16), number)
}

func keyPosition(key []byte) position { return position(binary.BigEndian.Uint64(key)) }
func keyNumber(key []byte) uint64     { return binary.BigEndian.Uint64(key[len(key)-8:]) }

// row is a sample with its place in the file.
type row struct {
	at    position
	match uint64
	Sample
}

// sameStep reports whether two rows belong in one sample.
func (r row) sameStep(other row, step int) bool {
	return r.match == other.match && r.at.era() == other.at.era() && r.Time/int64(step) == other.Time/int64(step)
}

// appendRow adds a row to those before it, or merges it into the last of them.
func appendRow(rows []row, next row, step int) []row {
	if last := len(rows) - 1; last >= 0 && rows[last].sameStep(next, step) {
		rows[last].merge(next.Sample)
		return rows
	}
	return append(rows, next)
}

// seal adds a checksum, since Bolt has none for its data.
func seal(key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(value, crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value))
}

func unseal(key, sealed []byte) (value []byte, sound bool) {
	if len(sealed) < 4 {
		return nil, false
	}
	value = sealed[:len(sealed)-4]
	return value, binary.BigEndian.Uint32(sealed[len(value):]) == crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func appendNumbers(out []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		out = binary.AppendVarint(out, number)
	}
	return out
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// encodeRow writes a sample as plain numbers: JSON would take five times the room, and ten times as long to read.
func encodeRow(r row) (key, value []byte) {
	players := -1
	if r.Players != nil {
		players = *r.Players
	}
	value = appendNumbers(nil, int64(r.Age), int64(r.AI), int64(players), int64(r.Picks), int64(r.GroupCap), flag(r.Server != nil), int64(len(r.HCs)))
	reading := func(r Reading) {
		value = appendNumbers(value, int64(r.Units), int64(r.Load), int64(r.Groups), int64(math.Round(r.Lag*10)),
			int64(r.FPS), r.fpsSum, r.count, flag(r.Slow), int64(len(r.Name)))
		value = append(value, r.Name...)
	}
	if r.Server != nil {
		reading(*r.Server)
	}
	for _, hc := range r.HCs {
		reading(hc)
	}
	key = r.at.key(r.match)
	return key, seal(key, value)
}

// decoder reads rows. It shares the names, which repeat in each of them.
type decoder struct {
	rest  []byte
	names map[string]string
}

func (d *decoder) number() int64 {
	number, size := binary.Varint(d.rest)
	d.rest = d.rest[size:]
	return number
}

func (d *decoder) int() int { return int(d.number()) }

func (d *decoder) reading() Reading {
	r := Reading{Units: d.int(), Load: d.int(), Groups: d.int(), Lag: float64(d.number()) / 10, FPS: d.int()}
	r.fpsSum, r.count, r.Slow = d.number(), d.number(), d.number() == 1
	r.setMean()
	size := d.int()
	name, known := d.names[string(d.rest[:size])]
	if !known {
		name = string(d.rest[:size])
		d.names[name] = name
	}
	r.Name, d.rest = name, d.rest[size:]
	return r
}

func (d *decoder) row(key, sealed []byte) (r row, sound bool) {
	if d.rest, sound = unseal(key, sealed); !sound {
		return r, false
	}
	if d.names == nil {
		d.names = map[string]string{}
	}
	r.at, r.match = keyPosition(key), keyNumber(key)
	r.Time, r.Age, r.AI = r.at.unix(), d.int(), d.int()
	if players := d.int(); players >= 0 {
		r.Players = &players
	}
	r.Picks, r.GroupCap = d.int(), d.int()
	hasServer := d.number() == 1
	r.HCs = make([]Reading, d.int())
	if hasServer {
		r.Server = new(d.reading())
	}
	for i := range r.HCs {
		r.HCs[i] = d.reading()
	}
	return r, true
}

// eventRow is an event with its place in the file.
type eventRow struct {
	at    position
	match uint64
	Event
}

// encodeEvent puts first what a search goes by, so that it parses only the events that it finds.
func encodeEvent(e eventRow, number uint64) (key, value []byte, err error) {
	text, err := json.Marshal(e.Event)
	key = e.at.key(number)
	return key, seal(key, append(appendNumbers(nil, e.Time.Unix(), int64(e.match)), text...)), err
}

func decodeEvent(key, sealed []byte, wanted func(unix int64, match uint64) bool) (event Event, found bool) {
	value, sound := unseal(key, sealed)
	d := decoder{rest: value}
	found = sound && wanted(d.number(), uint64(d.number())) && json.Unmarshal(d.rest, &event) == nil
	return event, found
}
