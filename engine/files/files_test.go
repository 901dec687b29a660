package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"patina/engine/report"
)

func writeText(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := Write(path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err }); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestArchivesAreWholeOrRefused(t *testing.T) {
	const text = "a,b\n1,2\n"
	paths := []string{"testdata/table.csv.bz2"}
	for _, name := range []string{"a.gz", "a.zst", "a.xz"} {
		paths = append(paths, writeText(t, name, text))
	}
	for _, path := range paths {
		archive, _ := os.ReadFile(path)
		if got, err := ReadAll(t.Context(), writeText(t, "any name", string(archive)+string(archive))); string(got) != text+text {
			t.Errorf("%s, twice over: got %q, %v", path, got, err)
		}
		cut := filepath.Join(t.TempDir(), "cut")
		for length := magicLength; length < len(archive); length++ {
			_ = os.WriteFile(cut, archive[:length], 0o600)
			if got, err := ReadAll(t.Context(), cut); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Errorf("%s, cut to %d of %d bytes: got %q, %v", path, length, len(archive), got, err)
			}
		}
	}
}

func TestExpansionLimits(t *testing.T) {
	for _, c := range []struct {
		expanded, onDisk int64
		allowed          bool
	}{{1 << 30, 1, true}, {1<<30 + 1, 1e6, false}, {2e9, 2e6, true}, {2e9 + 1000, 2e6, false}, {32 << 30, 1e9, true}, {32<<30 + 1, 1e9, false}} {
		if err := checkExpansion(c.expanded, c.onDisk); (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	f, _ := Open(t.Context(), writeText(t, "a.gz", "more"))
	defer f.Close()
	f.expanded = freeExpansion
	_, err := io.ReadAll(f)
	wantError(t, err, "1,000 times")
}

func TestOpen(t *testing.T) {
	for want, path := range map[string]string{
		"no such file": "absent.csv", "is a folder": t.TempDir(), "save the sheet as CSV": writeText(t, "a.xlsx", "PK\x03\x04"),
	} {
		_, err := Open(t.Context(), path)
		wantError(t, err, want)
	}
	var heard string
	ctx, cancel := context.WithCancel(report.OnFileRead(t.Context(), func(path string) { heard = path }))
	path := writeText(t, "a", "BZh is text")
	f, _ := Open(ctx, path)
	defer f.Close()
	cancel()
	if _, err := io.ReadAll(f); !errors.Is(err, context.Canceled) || heard != path || f.Size() != 11 || f.Compressed() {
		t.Errorf("got %v, %q, %+v", err, heard, f)
	}
}

func TestEncodings(t *testing.T) {
	for _, encoded := range []string{"aé", "\ufeffaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9", "a\x00\xe9\x00", "\x00a\x00\xe9"} {
		f, _ := OpenText(t.Context(), writeText(t, "a.gz", encoded))
		if got, err := io.ReadAll(f); string(got) != "aé" {
			t.Errorf("%q gave %q, %v", encoded, got, err)
		}
		_ = f.Close()
	}
}

func allLines(r io.Reader) (all []string, err error) {
	lines := NewLines(r)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		all = append(all, string(line))
	}
	return all, lines.Err()
}

func TestLineEndings(t *testing.T) {
	for _, text := range []string{"a\n\nb\n", "a\r\n\r\nb", "a\r\rb\r", "a\r\n\nb\r\n"} {
		if got, err := allLines(iotest.OneByteReader(strings.NewReader(text))); !slices.Equal(got, []string{"a", "", "b"}) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	if got, err := allLines(strings.NewReader(longest + "\r\nb")); len(got) != 2 || len(got[0]) != MaxLine {
		t.Errorf("got %d lines, %v", len(got), err)
	}
	for _, text := range []string{longest + "x\n", longest + "x", longest + longest} {
		if _, err := allLines(strings.NewReader(text)); !errors.Is(err, ErrLongLine) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path := writeText(t, "a.csv", "old")
	wantError(t, Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1e6))
		return syscall.ENOSPC
	}), "no space left")
	entries, _ := os.ReadDir(filepath.Dir(path))
	if got, _ := os.ReadFile(path); string(got) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %.9q, among %d files", got, len(entries))
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	path := writeText(t, "a.csv", "old")
	if err := errors.Join(os.Chmod(path, 0o600), os.Symlink(path, path+".link")); err != nil {
		t.Skip(err)
	}
	err := Write(path+".link", func(io.Writer) error { return nil })
	if info, _ := os.Stat(path); err != nil || info.Size() != 0 || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("a\r\n\nb"))
	f.Fuzz(func(t *testing.T, text []byte) {
		text = append([]byte("\n"), text...)
		var want []string
		for line := range bytes.Lines(text) {
			want = append(want, string(bytes.TrimRight(line, "\r\n")))
		}
		if got, err := allLines(bytes.NewReader(text)); !slices.Equal(got, want) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	})
}

// FuzzOpenText covers the recognition of archives and encodings. The decompressors themselves are not ours.
func FuzzOpenText(f *testing.F) {
	for _, text := range []string{"\xef\xbb\xbfa,b", "\xff\xfea\x00", "\x00a\x00b", "PK\x03\x04", "\x1f\x8b\x08", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd"} {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = os.WriteFile(path, data, 0o600)
		var text []byte
		file, err := OpenText(t.Context(), path)
		if err == nil {
			defer file.Close()
			text, err = io.ReadAll(io.LimitReader(file, 1<<20))
		}
		isPlain := !bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' || r > '~' }) && !bytes.HasPrefix(data, []byte("BZh"))
		if isPlain && (err != nil || !bytes.HasPrefix(data, text) || len(text) < min(len(data), 1<<20)) {
			t.Errorf("%q is read as %q, with the error %v", data, text, err)
		}
	})
}
