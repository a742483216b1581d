// Package logging gives an agent a log that never makes its caller wait: games'
// calls write to it, and a disk can stall or a Windows console be frozen by a click.
package logging

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	// backlog is how many lines wait for a slow output before new ones are dropped.
	backlog = 4096
	// flushTimeout is how long Close waits for each output.
	flushTimeout = 2 * time.Second
)

var levels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// Config says what is logged, and where besides the console.
type Config struct {
	Level     string `mapstructure:"level"`
	File      string `mapstructure:"file" path:"true"`
	MaxSizeMB int    `mapstructure:"max_size_mb"`
	Keep      int    `mapstructure:"keep"`
}

// DefaultConfig returns the shipped settings.
func DefaultConfig() Config { return Config{Level: "info", MaxSizeMB: 10, Keep: 5} }

// Validate names each setting that is out of range.
func (c Config) Validate() error {
	var faults []error
	if _, known := levels[c.Level]; !known {
		faults = append(faults, fmt.Errorf("log.level is %q, not one of debug, info, warn, error", c.Level))
	}
	if c.MaxSizeMB < 1 || c.MaxSizeMB > 10000 {
		faults = append(faults, errors.New("log.max_size_mb must be from 1 to 10000"))
	}
	if c.Keep < 1 {
		faults = append(faults, errors.New("log.keep must be above zero"))
	}
	return errors.Join(faults...)
}

// Log is a logger that must be closed, so that its last lines are written.
// Each record is one line, with whatever is not printable escaped.
type Log struct {
	*slog.Logger
	level   slog.LevelVar
	outputs []*queue
	file    *lumberjack.Logger
}

// Open starts a log to the console and, if the settings name one, to a rotated file.
func Open(config Config, console io.Writer) (*Log, error) {
	log := &Log{}
	writers := []io.Writer{console}
	if config.File != "" {
		if err := probe(config.File); err != nil {
			return nil, fmt.Errorf("log.file cannot be written: %w", err)
		}
		file := &lumberjack.Logger{Filename: config.File, MaxSize: config.MaxSizeMB, MaxBackups: config.Keep}
		log.file = file
		writers = append(writers, file)
	}
	log.SetLevel(config.Level)
	var handlers []slog.Handler
	for _, w := range writers {
		// A queue each, so that a frozen console costs the file nothing.
		q := &queue{lines: make(chan []byte, backlog), stop: make(chan struct{}), stopped: make(chan struct{})}
		go q.drain(w)
		log.outputs = append(log.outputs, q)
		handlers = append(handlers, slog.NewTextHandler(q, &slog.HandlerOptions{Level: &log.level}))
	}
	log.Logger = slog.New(slog.NewMultiHandler(handlers...))
	return log, nil
}

// SetLevel changes what is logged. The level must be a valid one.
func (l *Log) SetLevel(level string) { l.level.Set(levels[level]) }

// probe finds a bad path at the start, since later failures have nowhere to be told.
func probe(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o640)
	if err != nil {
		return err
	}
	return file.Close()
}

// KeepCrashes sends the last words of a program that panics to a file beside the log.
func (l *Log) KeepCrashes() {
	path := filepath.Join(filepath.Dir(l.file.Filename), "crash.log")
	if info, err := os.Stat(path); err == nil && info.Size() > 1<<20 {
		_ = os.Rename(path, path+".old")
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o640); err == nil {
		_ = debug.SetCrashOutput(file, debug.CrashOptions{})
		file.Close()
	}
}

// Close writes what is waiting, but gives up on an output that is stuck.
func (l *Log) Close() {
	for i, q := range l.outputs {
		close(q.stop)
		select {
		case <-q.stopped:
			if isFile := i > 0; isFile {
				l.file.Close()
			}
		case <-time.After(flushTimeout):
		}
	}
}

// queue takes lines at once, and counts those that it has no room for.
type queue struct {
	lines         chan []byte
	lost          atomic.Int64
	stop, stopped chan struct{}
}

func (q *queue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.lost.Add(1)
	}
	return len(line), nil
}

func (q *queue) drain(w io.Writer) {
	defer close(q.stopped)
	for {
		select {
		case line := <-q.lines:
			q.deliver(w, line)
		case <-q.stop:
			for range len(q.lines) {
				q.deliver(w, <-q.lines)
			}
			return
		}
	}
}

func (q *queue) deliver(w io.Writer, line []byte) {
	if _, err := w.Write(line); err != nil {
		q.lost.Add(1)
	} else if len(q.lines) == 0 && q.lost.Load() > 0 {
		slog.New(slog.NewTextHandler(w, nil)).Warn("log lines were lost while this output was stuck or failing", "lines", q.lost.Swap(0))
	}
}
