package sqftest

import "strings"

// callExtension plays hcd's library around m.Extension, which sees a post as a plain request.
func (t *thread) callExtension(line string) any {
	request, posted := strings.CutPrefix(line, "post ")
	switch {
	case strings.Contains(line, "\n"):
		return ""
	case !posted:
		t.Waits++
		return t.Extension(line)
	case t.Extension(request) == "":
		return ""
	}
	return "ok"
}

func init() {
	binary("callExtension", func(t *thread, name, line string) any {
		if name != "hcd" || t.Extension == nil {
			return ""
		}
		return t.callExtension(line)
	})
}
