package rpt

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
)

// logName matches the files of a folder that may be logs, such as a.RPT, a.rpt.1 and a.log.gz.
var logName = regexp.MustCompile(`(?i)\.(rpt|log|txt)($|[^a-z])`)

// logFile is a file with what tells its place among others.
type logFile struct {
	path string
	// begun is the first date in it, or else when it was last written.
	begun time.Time
	size  int64
}

// ReadFiles reads files, and the logs in folders, oldest first. It returns an error if one that is
// named does not exist, or if none has a run. The listener is told of any other that it cannot use.
func (r *Reader) ReadFiles(ctx context.Context, paths []string) error {
	files, err := r.list(paths)
	if err != nil {
		return err
	}
	var failures []error
	for _, file := range files {
		err := withText(ctx, file.path, func(text io.Reader) error { return r.Read(filepath.Base(file.path), text) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", file.path, err))
			r.listener.AddNote(fmt.Sprintf("Not read: %s, because %v.", filepath.Base(file.path), err))
		}
	}
	if len(failures) == len(files) {
		return errors.Join(failures...)
	}
	return nil
}

func (r *Reader) list(paths []string) (files []logFile, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be opened (%w): give a log, or the folder that it is in", path, errors.Unwrap(err))
		}
		if !info.IsDir() {
			files = append(files, describe(path, info))
			continue
		}
		logs, err := r.listFolder(path)
		if err != nil {
			return nil, err
		}
		files = append(files, logs...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no file that ends in .rpt, .log or .txt: give the log itself, or the folder that it is in", strings.Join(paths, ", "))
	}
	// Of two copies of a log that grew, the longer has all that the other has.
	slices.SortStableFunc(files, func(a, b logFile) int { return cmp.Or(a.begun.Compare(b.begun), cmp.Compare(b.size, a.size)) })
	return files, nil
}

func (r *Reader) listFolder(folder string) (files []logFile, err error) {
	entries, err := os.ReadDir(folder)
	var others []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && logName.MatchString(entry.Name()) {
			files = append(files, describe(path, info))
		} else {
			others = append(others, entry.Name())
		}
	}
	const mostNamed = 5
	if len(others) > mostNamed {
		others = append(others[:mostNamed], "and "+english.Count(len(others)-mostNamed, "other"))
	}
	if len(others) > 0 {
		r.listener.AddNote(fmt.Sprintf("Not read, as they are folders or do not end in .rpt, .log or .txt: %s.", strings.Join(others, ", ")))
	}
	return files, err
}

// describe looks into a file for its date, since copying logs changes the times of their files.
func describe(path string, info os.FileInfo) logFile {
	// A log that was cut at the front has its first date where its next run starts.
	const step, mostRead = 16 << 10, 16 << 20
	file := logFile{path: path, size: info.Size()}
	if info.Mode().IsRegular() { // a pipe can be read only once
		r := &Reader{}
		lines := &splitter{take: func(line []byte, ended bool) {
			r.line(line, ended)
			file.begun = cmp.Or(file.begun, r.log.clock.time())
		}}
		_ = withText(context.Background(), path, func(text io.Reader) (err error) { // reading it whole gives the error
			decoder := decoding(lines)
			for read := 0; read < mostRead && file.begun.IsZero() && err == nil; read += step {
				_, err = io.CopyN(decoder, text, step)
			}
			return err
		})
	}
	file.begun = cmp.Or(file.begun, info.ModTime())
	return file
}

// withText passes on the content of a file, unpacked if its name ends in .gz.
func withText(ctx context.Context, path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("it cannot be opened (%w)", errors.Unwrap(err))
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })() // Ctrl-C ends a long read
	if !strings.EqualFold(filepath.Ext(path), ".gz") {
		return read(file)
	}
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("it cannot be unpacked (%w)", err)
	}
	return read(unpacked)
}
