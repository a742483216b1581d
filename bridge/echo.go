package bridge

var echoCall = call{[]string{"values", "text"}, (*client).echo}

// echo returns the values as they were read, and the sum of the text's bytes.
// The scripts learn from it whether their requests arrive whole.
func (c *client) echo(args *arguments) ([]any, error) {
	values := args.list(0)
	args.need(0, isWritable(values), "made of numbers, strings, booleans and arrays")
	sum := 0
	for _, b := range []byte(args.text(1)) {
		sum += int(b)
	}
	return []any{"ok", values, sum}, args.err
}

// isWritable says whether a reply can carry the value.
func isWritable(value any) bool {
	switch v := value.(type) {
	case string, bool:
		return true
	case []any:
		for _, item := range v {
			if !isWritable(item) {
				return false
			}
		}
		return true
	}
	_, ok := finite(value)
	return ok
}
