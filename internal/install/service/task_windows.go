package service

import (
	"encoding/xml"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Task is a scheduled task. It is read from its file, since what schtasks prints depends on the system's language.
type Task struct {
	Name     string `xml:"-"`
	Enabled  string `xml:"Settings>Enabled"`
	User     string `xml:"Principals>Principal>UserId"`
	RunLevel string `xml:"Principals>Principal>RunLevel"`
	Actions  []struct {
		Command          string
		Arguments        string
		WorkingDirectory string
	} `xml:"Actions>Exec"`

	written time.Time
}

// Tasks returns the scheduled tasks that are turned on, as far as this user may read them.
func Tasks() (tasks []Task) {
	_ = fs.WalkDir(os.DirFS(taskFolder()), ".", func(path string, _ fs.DirEntry, _ error) error {
		if task, err := readTask(filepath.FromSlash(path)); err == nil && task.Enabled != "false" {
			tasks = append(tasks, task)
		}
		return nil
	})
	return tasks
}

func readTask(name string) (Task, error) {
	file, err := os.Open(filepath.Join(taskFolder(), name))
	if err != nil {
		return Task{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Task{}, err
	}
	task := Task{Name: name, written: info.ModTime()}
	decoder := xml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	// The file says that it is UTF-16, which is already undone.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	err = decoder.Decode(&task)
	return task, err
}

// taskFolder returns where Windows keeps the tasks. To a 32-bit program, System32 goes by another name.
func taskFolder() string {
	native := filepath.Join(os.Getenv("SystemRoot"), "Sysnative", "Tasks")
	if _, err := os.Stat(native); err == nil {
		return native
	}
	return filepath.Join(os.Getenv("SystemRoot"), "System32", "Tasks")
}
