package test

import (
	"fmt"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

// exportedNames describes each Go name that the module in dir exports outside
// internal, with the fields and methods of its types.
func exportedNames(t *testing.T, dir string, flags ...string) map[string]string {
	list := exec.Command("go", append(append([]string{"list"}, flags...), "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}",
		"./bridge/...", "./cluster", "./configs", "./delegation", "./registry", "./watchdog")...)
	list.Dir, list.Stderr = dir, os.Stderr
	output, err := list.Output()
	must(t, err)
	files, names := map[string]string{}, map[string]string{}
	for line := range strings.Lines(string(output)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for path, file := range files {
		if !within(path, "hcd") || strings.Contains(path, "/internal/") || file == "" {
			continue
		}
		pkg, err := compiled.Import(path)
		must(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				describe(names, path+"."+name, object)
			}
		}
	}
	return names
}

func describe(names map[string]string, name string, object types.Object) {
	names[name] = fmt.Sprintf("%T %s", object, typeName(object.Type()))
	if value, is := object.(*types.Const); is && value.Val().Kind() == constant.String {
		names[name] += " = " + value.Val().ExactString()
	}
	if _, is := object.(*types.TypeName); !is {
		return
	}
	names[name] += fmt.Sprint(", comparable: ", types.Comparable(object.Type()))
	switch inner := object.Type().Underlying().(type) {
	case *types.Struct:
		describeFields(names, name, inner)
	case *types.Interface: // one more method would break those who implement it
		for method := range inner.Methods() {
			names[name] += "; " + method.Name() + typeName(method.Type())
		}
	default:
		names[name] += "; " + typeName(inner)
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			names[name+"."+method.Obj().Name()] = typeName(method.Type())
		}
	}
}

func describeFields(names map[string]string, name string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if inner, is := field.Type().Underlying().(*types.Struct); is && field.Embedded() {
			describeFields(names, name, inner)
		}
		if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); field.Exported() {
			names[name+"."+field.Name()] = typeName(field.Type()) + " json:" + key
		}
	}
}

// typeName leaves out the names of a function's parameters and results.
func typeName(of types.Type) string {
	function, is := of.(*types.Signature)
	if !is {
		return types.Unalias(of).String()
	}
	var parts [2][]string
	for i, list := range []*types.Tuple{function.Params(), function.Results()} {
		for variable := range list.Variables() {
			parts[i] = append(parts[i], typeName(variable.Type()))
		}
	}
	return fmt.Sprint(parts, function.Variadic())
}

func TestEveryReleasedGoNameKeepsItsType(t *testing.T) {
	t.Parallel()
	before, now := exportedNames(t, testkit.ReleasedTree(t), "-race=false"), exportedNames(t, "..")
	if before["hcd/cluster.Node.Apply"] == "" {
		t.Fatalf("the release seems to export only %v", before)
	}
	for name, was := range before {
		if is := now[name]; is != was && is != strings.Replace(was, "comparable: false", "comparable: true", 1) {
			t.Errorf("%s\nwas %s\n is %s", name, was, is)
		}
	}
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)`)
)

func TestEveryReleasedCommandAndFlagIsTaken(t *testing.T) {
	t.Parallel()
	help := func(program string, command []string) string {
		output, err := exec.Command(program, append(command, "--help")...).CombinedOutput()
		if err != nil {
			t.Fatalf("hcd %v: %v: %s", command, err, output)
		}
		return string(output)
	}
	var flags int
	for commands := [][]string{nil}; len(commands) > 0; commands = commands[1:] {
		command := commands[0]
		was, is := help(agenttest.Released(t), command), help(agenttest.Program(t), command)
		for _, found := range helpCommand.FindAllStringSubmatch(was, -1) {
			if found[1] != "help" && found[1] != "completion" {
				commands = append(commands, append(command[:len(command):len(command)], found[1]))
			}
		}
		if usage := strings.Join(append([]string{"  hcd"}, command...), " "); !strings.Contains(is, usage) {
			t.Errorf("there is no%s", usage[1:])
		}
		for _, found := range helpFlag.FindAllString(was, -1) {
			if flags++; !strings.Contains(is, strings.TrimSpace(found)+" ") {
				t.Errorf("hcd %v has lost %s", command, found)
			}
		}
	}
	if flags < 100 {
		t.Errorf("only %d flags were found", flags)
	}
}

func TestEveryReleasedSettingIsTaken(t *testing.T) {
	t.Parallel()
	samples, _ := filepath.Glob(filepath.Join(testkit.ReleasedTree(t), "configs", "*.yaml"))
	if len(samples) == 0 {
		t.Fatal("the release has no samples")
	}
	keys := regexp.MustCompile(`(?m)^[a-z_.]+  `)
	for _, sample := range samples {
		show := func(program string) string {
			output, err := exec.Command(program, "config", "check", "--config", sample).CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v: %s", sample, err, output)
			}
			return string(output)
		}
		was, is := show(agenttest.Released(t)), show(agenttest.Program(t))
		if len(keys.FindAllString(was, -1)) < 40 {
			t.Fatalf("too few settings in %s", was)
		}
		for _, key := range keys.FindAllString(was, -1) {
			if !strings.Contains(is, "\n"+key) {
				t.Errorf("with %s, the setting %s is gone", sample, key)
			}
		}
	}
}
