package pbo

import (
	"encoding/binary"
	"errors"
)

// maxGrowth bounds the unpacked size: at best, 17 bytes become 144.
const maxGrowth = 9

var errStream = errors.New("the compressed data is damaged")

// decompress undoes the games' LZSS. Each bit of a flag byte, lowest first, says what comes next: a plain byte (1), or
// two bytes that repeat earlier output (0). The sum of all output bytes ends the data.
func decompress(data []byte, size int) ([]byte, error) {
	if size < 0 || size/maxGrowth > len(data) {
		return nil, errStream
	}
	out := make([]byte, 0, size)
	flags := 1 // A bit above the flags that are left marks their end.
	for len(out) < size {
		if len(data) < 2 { // The sum is still to come, so this is never a sound end.
			return nil, errStream
		}
		switch {
		case flags == 1:
			flags = 0x100 | int(data[0])
			data = data[1:]
		case flags&1 == 1:
			out = append(out, data[0])
			data = data[1:]
			flags >>= 1
		default:
			distance := int(data[0]) | int(data[1]&0xf0)<<4
			length := int(data[1]&0x0f) + 3
			out = repeat(out, distance, min(length, size-len(out)))
			data = data[2:]
			flags >>= 1
		}
	}
	var sum uint32
	for _, b := range out {
		sum += uint32(b)
	}
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != sum {
		return nil, errStream
	}
	return out, nil
}

// repeat appends bytes from further back. Before the start there are spaces.
func repeat(out []byte, distance, length int) []byte {
	if distance == 0 {
		distance = 1 << 12 // once around the window
	}
	for range length {
		b := byte(' ')
		if distance <= len(out) {
			b = out[len(out)-distance]
		}
		out = append(out, b)
	}
	return out
}
