package literal

import (
	"fmt"
	"math"
	"strconv"
)

// Append writes a string, bool, int, float64, or a slice of these or of
// []any, as plain data that is safe to run through the game's call compile:
// control characters become spaces, and numbers are finite in 32 bits.
func Append(out []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return appendString(out, v)
	case bool:
		return strconv.AppendBool(out, v)
	case int:
		return strconv.AppendInt(out, int64(v), 10)
	case float64:
		return appendNumber(out, v)
	case []any:
		return appendArray(out, v)
	case [][]any:
		return appendArray(out, v)
	case []string:
		return appendArray(out, v)
	case []int:
		return appendArray(out, v)
	case []float64:
		return appendArray(out, v)
	default:
		panic(fmt.Sprintf("literal: cannot write a %T", value))
	}
}

// Array writes its arguments as one array.
func Array(values ...any) string {
	return string(appendArray(nil, values))
}

func appendArray[T any](out []byte, values []T) []byte {
	out = append(out, '[')
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = Append(out, value)
	}
	return append(out, ']')
}

func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			out = append(out, '"', '"')
		case c < ' ' || c == 0x7f:
			out = append(out, ' ')
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

func appendNumber(out []byte, number float64) []byte {
	const largest = 3e38
	if math.IsNaN(number) {
		number = 0
	}
	return strconv.AppendFloat(out, min(max(number, -largest), largest), 'g', -1, 32)
}
