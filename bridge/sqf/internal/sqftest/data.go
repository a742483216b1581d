package sqftest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The game may cut what format returns at this length.
const formatLimit = 2048

var (
	placeholder   = regexp.MustCompile(`%\d+`)
	leadingNumber = regexp.MustCompile(`^-?\d*\.?\d*`)
)

func init() {
	nular("true", func(*thread) any { return true })
	nular("false", func(*thread) any { return false })
	nular("nil", func(*thread) any { return nil })
	unary("! not", func(_ *thread, b bool) any { return !b })
	unary("typeName", func(_ *thread, v any) any { return typeName(v) })

	// Booleans and arrays cannot be compared.
	equality(func(a, b float32) bool { return a == b })
	equality(strings.EqualFold)
	equality(func(a, b Side) bool { return a == b })
	equality(func(a, b *Object) bool { return a == b && !a.null() })
	equality(func(a, b *Group) bool { return a == b && !a.null() })

	defineNumbers()
	defineText()
	defineArrays()
}

func equality[T any](equal func(a, b T) bool) {
	binary("==", func(_ *thread, a, b T) any { return equal(a, b) })
	binary("!=", func(_ *thread, a, b T) any { return !equal(a, b) })
}

func defineNumbers() {
	const radians = math.Pi / 180
	nular("pi", func(*thread) any { return float32(math.Pi) })
	binary("^", func(_ *thread, a, b float32) any { return float32(math.Pow(float64(a), float64(b))) })
	binary("atan2", func(_ *thread, a, b float32) any { return float32(math.Atan2(float64(a), float64(b)) / radians) })
	unary("parseNumber", func(_ *thread, s string) any { return parseNumber(leadingNumber.FindString(s)) })
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "sqrt": math.Sqrt, "exp": math.Exp,
		"sin": func(degrees float64) float64 { return math.Sin(degrees * radians) },
		"cos": func(degrees float64) float64 { return math.Cos(degrees * radians) },
	} {
		unary(name, func(_ *thread, n float32) any { return float32(f(float64(n))) })
	}
	unary("+", func(_ *thread, n float32) any { return n })
	unary("-", func(_ *thread, n float32) any { return -n })
	unary("finite", func(_ *thread, n float32) any { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) })
	unary("random", func(t *thread, n float32) any { return t.world.random.Float32() * n })
	binary("+", func(_ *thread, a, b float32) any { return a + b })
	binary("-", func(_ *thread, a, b float32) any { return a - b })
	binary("*", func(_ *thread, a, b float32) any { return a * b })
	binary("/", func(t *thread, a, b float32) any { return a / t.divisor(b) })
	binary("% mod", func(t *thread, a, b float32) any { return float32(math.Mod(float64(a), float64(t.divisor(b)))) })
	binary("min", func(_ *thread, a, b float32) any { return min(a, b) })
	binary("max", func(_ *thread, a, b float32) any { return max(a, b) })
	binary("<", func(_ *thread, a, b float32) any { return a < b })
	binary(">", func(_ *thread, a, b float32) any { return a > b })
	binary("<=", func(_ *thread, a, b float32) any { return a <= b })
	binary(">=", func(_ *thread, a, b float32) any { return a >= b })
}

func (t *thread) divisor(n float32) float32 {
	if n == 0 {
		t.fail("zero divisor")
	}
	return n
}

func defineText() {
	unary("str", func(_ *thread, v any) any { return str(v) })
	unary("text", func(_ *thread, s string) any { return text(s) })
	binary("+", func(_ *thread, a, b string) any { return a + b })
	unary("format", func(t *thread, a *Array) any {
		s := placeholder.ReplaceAllStringFunc(as[string](t, t.items(a, 1, math.MaxInt)[0]), func(mark string) string {
			i, _ := strconv.Atoi(mark[1:])
			if i >= len(a.Items) {
				t.object("format: nothing for %s", mark)
				return ""
			}
			return unquoted(a.Items[i])
		})
		return s[:min(len(s), formatLimit)]
	})
	unary("toLower", func(_ *thread, s string) any { return strings.ToLower(s) })
	unary("toUpper", func(_ *thread, s string) any { return strings.ToUpper(s) })
	unary("toArray", func(_ *thread, s string) any {
		codes := &Array{}
		for _, r := range s {
			codes.Items = append(codes.Items, float32(r))
		}
		return codes
	})
	unary("toString", func(t *thread, codes *Array) any {
		var s strings.Builder
		for _, c := range codes.Items {
			s.WriteRune(rune(as[float32](t, c)))
		}
		return s.String()
	})
}

func defineArrays() {
	unary("count", func(_ *thread, a *Array) any { return float32(len(a.Items)) })
	unary("+", func(_ *thread, a *Array) any { return deepCopy(a) })
	binary("+", func(_ *thread, a, b *Array) any { return &Array{slices.Concat(a.Items, b.Items)} })
	binary("-", func(_ *thread, a, b *Array) any {
		return &Array{slices.DeleteFunc(slices.Clone(a.Items), func(v any) bool { return b.index(v) >= 0 })}
	})
	binary("in", func(_ *thread, v any, a *Array) any { return a.index(v) >= 0 })
	binary("find", func(_ *thread, a *Array, v any) any { return float32(a.index(v)) })
	binary("select", func(t *thread, a *Array, n float32) any {
		i := int(math.Round(float64(n)))
		if i < 0 || i > len(a.Items) {
			t.fail("select: %d elements provided, %d expected", len(a.Items), i+1)
		}
		if i == len(a.Items) {
			return nil
		}
		return a.Items[i]
	})
	binary("resize", func(t *thread, a *Array, n float32) any {
		if int(n) < 0 {
			t.fail("resize: negative size")
		}
		a.resize(int(n))
		return nil
	})
	binary("set", func(t *thread, a, change *Array) any {
		i := int(as[float32](t, t.items(change, 2, 2)[0]))
		if i < 0 {
			t.fail("set: negative index")
		}
		a.resize(max(len(a.Items), i+1))
		a.Items[i] = change.Items[1]
		return nil
	})
}

func (a *Array) resize(n int) {
	itemLimit.check(n)
	a.Items = append(a.Items, make([]any, max(0, n-len(a.Items)))...)[:n]
}
