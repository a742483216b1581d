package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"slices"
)

// format is the version of what is stored. A field that older releases pass over needs no new one.
const format = 1

// The file's buckets. The first three are keyed by a position and a number. The sequence of
// the first two counts their rows. In all but the last two, each value ends with a checksum.
var (
	detailBucket  = []byte("detail")  // samples, by their match's number
	minuteBucket  = []byte("minutes") // the same, merged by the minute
	eventBucket   = []byte("events")  // events, by a number that rises
	matchBucket   = []byte("matches") // a match's number: its record as JSON
	sourceBucket  = []byte("sources") // an event's source: its highest number
	versionBucket = []byte("format")  // its sequence is the format, and idKey has the file's random id
	idKey         = []byte("id")
	originKey     = []byte("origin") // a restored file's Origin, beside its id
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

// seal adds a checksum, since Bolt has none for its data.
func seal(key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(value, checksum(key, value))
}

func unseal(key, sealed []byte) (value []byte, intact bool) {
	if len(sealed) < 4 {
		return nil, false
	}
	value = sealed[:len(sealed)-4]
	return value, binary.BigEndian.Uint32(sealed[len(value):]) == checksum(key, value)
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

// mustBeIntact checks a row that says where the data ends. A damaged one would hide all
// that is recorded after it, so like a damaged page it panics, for catch to report.
func mustBeIntact(key, sealed []byte) {
	if _, intact := unseal(key, sealed); key != nil && !intact {
		panic("a row is out of order")
	}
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

// encodeSample writes plain numbers: JSON would take five times the room, and ten times as long to read.
func encodeSample(key []byte, s *Sample) []byte {
	players := -1
	if s.Players != nil {
		players = *s.Players
	}
	value := appendNumbers(nil, int64(s.Age), int64(s.AI), int64(players), int64(s.Picks), int64(s.GroupCap), flag(s.Server != nil), int64(len(s.HCs)))
	for _, r := range s.Readings() {
		value = appendNumbers(value, int64(r.Units), int64(r.Load), int64(r.Groups), int64(math.Round(r.Lag*10)),
			int64(r.FPS), r.fpsSum, r.count, flag(r.Slow), int64(len(r.Name)))
		value = append(value, r.Name...)
	}
	if slices.ContainsFunc(s.HCs, func(r Reading) bool { return r.Twin != 0 }) {
		for _, r := range s.HCs {
			value = appendNumbers(value, int64(r.Twin))
		}
	}
	return seal(key, value)
}

// decoder reads samples, each into the room of the one before: months of them have millions of readings.
type decoder struct {
	// skipHCs leaves out the HCs' readings, which are most of the work.
	skipHCs bool

	rest   []byte
	sample Sample
	server Reading
}

func (d *decoder) number() int64 {
	number, size := binary.Varint(d.rest)
	d.rest = d.rest[size:]
	return number
}

func (d *decoder) int() int { return int(d.number()) }

func (d *decoder) read(r *Reading) {
	r.Units = d.int()
	r.Load = d.int()
	r.Groups = d.int()
	r.Lag = float64(d.number()) / 10
	r.FPS = d.int()
	r.fpsSum = d.number()
	r.count = d.number()
	r.Slow = d.number() == 1
	r.Twin = 0
	r.setMean()
	size := d.int()
	if r.Name != string(d.rest[:size]) {
		r.Name = string(d.rest[:size])
	}
	d.rest = d.rest[size:]
}

// decode returns a sample that lasts until the next call, or nil if the row is damaged. It lacks its Match.
func (d *decoder) decode(key, sealed []byte) *Sample {
	value, intact := unseal(key, sealed)
	if !intact {
		return nil
	}
	d.rest = value
	s := &d.sample
	*s = Sample{Time: keyPosition(key).unix(), Age: d.int(), AI: d.int(), HCs: s.HCs[:0]}
	if players := d.int(); players >= 0 {
		s.Players = new(players)
	}
	s.Picks = d.int()
	s.GroupCap = d.int()
	hasServer := d.number() == 1
	hcs := d.int()
	if hasServer {
		s.Server = &d.server
		d.read(s.Server)
	}
	if d.skipHCs {
		return s
	}
	s.HCs = slices.Grow(s.HCs, hcs)[:hcs]
	for i := range s.HCs {
		d.read(&s.HCs[i])
	}
	for i := 0; len(d.rest) > 0; i++ {
		s.HCs[i].Twin = d.int()
	}
	return s
}

// encodeEvent puts first what a search goes by, so that it parses only the events that it finds.
func encodeEvent(key []byte, event Event, match uint64) ([]byte, error) {
	text, err := json.Marshal(event)
	return seal(key, append(appendNumbers(nil, event.Time.Unix(), int64(match)), text...)), err
}

// eventHead is what is known of a stored event without parsing it.
type eventHead struct {
	unix  int64
	match uint64
	kind  string
}

func decodeEvent(key, sealed []byte, wanted func(eventHead) bool) (event *Event) {
	value, intact := unseal(key, sealed)
	if !intact {
		return nil
	}
	d := decoder{rest: value}
	head := eventHead{unix: d.number(), match: uint64(d.number())}
	_, kind, _ := bytes.Cut(d.rest, []byte(`"kind":"`)) // only the id and the time come before it
	kind, _, _ = bytes.Cut(kind, []byte(`"`))
	head.kind = string(kind)
	if !wanted(head) || json.Unmarshal(d.rest, &event) != nil {
		return nil
	}
	return event
}
