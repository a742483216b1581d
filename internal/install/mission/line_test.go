package mission

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// expand spells out a case's shorthand: @ for the line, HC for the mission's variable.
var expand = strings.NewReplacer("@", waspLine, "HC", hcVariable).Replace

func jobWithInit(t *testing.T, content string) *fixture {
	f := newFixture(t)
	f.write(waspInit, content)
	return f
}

// expectRoundTrip checks install's exact result, and that uninstall restores every byte.
func expectRoundTrip(t *testing.T, before, after string) {
	t.Helper()
	f := jobWithInit(t, before)
	f.succeeds(Job.Install)
	f.expectFile(waspInit, after)
	f.succeeds(Job.Check)
	f.succeeds(Job.Uninstall)
	f.expectFile(waspInit, before)
}

func TestLineGoesAfterTheDetection(t *testing.T) {
	// Without its line, each is the file before install.
	for name, installed := range map[string]string{
		"after the last assignment": "HC = false;\nHC = call probe;\n@\nif (HC) then {};\n",
		"any letter case":           "\tISHEADLESSCLIENT=call probe; // why\n@\nnext;\n",
		"a statement of many lines": "HC = if (a) then {\n\ttrue;\n} else {\n\tfalse\n};\n@\nnext;\n",
		"inside a block":            "if (a) then {\n\tHC = true;\n};\n@\nnext;\n",
		"a block opens beside it":   "HC = a; if (b) then {\n\tc;\n};\n@\n",
		"a comment opens beside it": "HC = a; /* one\ntwo */\n@\n",
		"inside a conditional":      "#ifdef X\nHC = a;\n#else\nHC = b;\n#endif\n@\nnext;\n",
		"later comments":            "HC = a;\n@\n// HC = b;\n/*\nHC = c;\n*/\n",
		"later strings":             "HC = a;\n@\nlog \"HC = \"\"b\"\";\"; log 'HC = c;';\n",
		"later comparisons":         "HC = a;\n@\nb = HC == c; wasHC = d;\n",
		"earlier oddities":          "#define OPEN {\\\n(\n// it's {\nurl = \"http://x/*\"; half = 1 / 2;\nHC = a;\n@\n",
		"mixed line ends":           "a;\nHC = a;\r\n@\r\nb;\n",
	} {
		t.Run(name, func(t *testing.T) {
			before := strings.NewReplacer("@\r\n", "", "@\n", "").Replace(installed)
			expectRoundTrip(t, expand(before), expand(installed))
		})
	}
}

func TestEncodingAndLineEndsAreKept(t *testing.T) {
	// In UTF-16, Њ holds the byte of a newline.
	const head = "// Њ сервер\nHC = call probe; // Њ {"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1251,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			save := func(text string) string {
				saved, err := e.NewEncoder().String(strings.ReplaceAll(expand(text), "\n", ending))
				must(t, err)
				return saved
			}
			for _, tail := range []string{"", "\n", "\nnext;"} {
				expectRoundTrip(t, save(head+tail), save(head+"\n@"+tail))
			}
		}
	}
}

func TestInstallMendsOnlyALineThatCannotWork(t *testing.T) {
	for before, after := range map[string]string{
		"HC = a;\nb;\n  @ // moved\n":                "HC = a;\nb;\n  @ // moved\n",
		"HC = a;\nif (b) then {@};\n":                "HC = a;\nif (b) then {@};\n",
		"HC = a;\n[] execVM 'hcd\\Init.sqf';\n":      "HC = a;\n[] execVM 'hcd\\Init.sqf';\n",
		"@\nHC = a;\n":                               "HC = a;\n@\n",
		"HC = a;\nb;\n@\n@\n":                        "HC = a;\n@\nb;\n",
		"HC = a;\n// @\n":                            "HC = a;\n@\n// @\n",
		"HC = a;\nb = \"not_hcd\\init.sqf\";/*\n@*/": "HC = a;\n@\nb = \"not_hcd\\init.sqf\";/*\n@*/",
	} {
		f := jobWithInit(t, expand(before))
		if err := f.Check(); err == nil {
			t.Errorf("check passed %q without the scripts", before)
		}
		f.succeeds(Job.Install)
		f.expectFile(waspInit, expand(after))
	}
}

func TestUninstallTakesOnlyItsStatement(t *testing.T) {
	for before, after := range map[string]string{
		"a;\n\t@  \r\nb;\n":       "a;\nb;\n",
		"a;\n@ // ours\n":         "a;\n // ours\n",
		"a; @ b;\n":               "a;  b;\n",
		"if (a) then {\n\t@\n};":  "if (a) then {\n};",
		"@\na;\n@\n// @\n":        "a;\n// @\n",
		"a;\n@\n@":                "a;",
		"@":                       "",
		strings.ToLower(waspLine): "",
	} {
		f := jobWithInit(t, expand(before))
		f.succeeds(Job.Uninstall)
		f.expectFile(waspInit, expand(after))
	}
}

func TestUninstallLeavesNoCallToMissingScripts(t *testing.T) {
	for _, call := range []string{`0 execVM "hcd\init.sqf";`, "result = @"} {
		f := newFixture(t)
		f.succeeds(Job.Install)
		f.write(waspInit, expand("HC = a;\n"+call+"\n@\n"))
		f.refuses(Job.Uninstall, "line 2 uses hcd\\init.sqf")
	}
}

func TestInitFileWithNoPlaceForTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"a;\nHC = a":               "on line 2 has no end",
		"if (a) then {\nHC = a;\n": "on line 2 has no end",
		"HC = a; /* open\n":        "on line 1 has no end",
		"HC = \"open;\nb;\n":       "on line 1 has no end",
	} {
		jobWithInit(t, expand(content)).refuses(Job.Install, want)
	}
}

func FuzzUninstallUndoesInstall(f *testing.F) {
	f.Add(expand("a;\r\nHC = {b; 'c'};\n#ifdef X\n/* d */"))
	f.Add(expand("\xef\xbb\xbfHC = a;"))
	f.Fuzz(func(t *testing.T, content string) {
		file := decode([]byte(content))
		if len(file.mentions()) > 0 {
			return
		}
		if restored, err := file.withAnyLine().withoutLine(); err != nil || string(restored.content()) != content {
			t.Errorf("%q came back as %q, %v", content, restored.content(), err)
		}
		if _, known := file.detection(); !known {
			return
		}
		installed, ok := file.withWASPLine()
		if !ok {
			return
		}
		restored, err := installed.withoutLine()
		if got := string(restored.content()); err != nil || got != content {
			t.Errorf("%q came back as %q, %v", content, got, err)
		}
	})
}
