package repl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"patina/engine/files"
)

// historyHeader names the format: the entries as typed, with a tab before each line of one but its first.
const historyHeader = "-- patina history 1\n"

// history is the entries of this and earlier sessions. Each is appended to the file as soon
// as it is typed, so that none is lost in a crash and sessions can run side by side.
type history struct {
	entries []string
	path    string // "" if nothing is kept
}

// historyPath follows the XDG base directory specification, which has relative paths ignored.
func historyPath() string {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "patina", "history")
}

func (h *history) open(path string) error {
	if path == "" {
		return errors.New("neither HOME nor XDG_STATE_HOME is set")
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = appendPrivately(path, historyHeader)
		}
	}
	if err != nil {
		return err
	}
	all := decodeHistory(string(text))
	h.entries, h.path = all[max(len(all)-liner.HistoryLimit, 0):], path
	if len(all) <= 2*liner.HistoryLimit {
		return nil
	}
	return files.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, historyHeader+encodeHistory(h.entries...))
		return err
	})
}

// add stops writing after its first failure.
func (h *history) add(entry string) error {
	entry = strings.TrimLeft(entry, "\t\n")
	if last := len(h.entries) - 1; last >= 0 && h.entries[last] == entry {
		return nil
	}
	if h.entries = append(h.entries, entry); h.path == "" {
		return nil
	}
	err := appendPrivately(h.path, encodeHistory(entry))
	if err != nil {
		h.path = ""
	}
	return err
}

func appendPrivately(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func encodeHistory(entries ...string) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(strings.ReplaceAll(entry, "\n", "\n\t") + "\n")
	}
	return text.String()
}

func decodeHistory(text string) []string {
	var entries []string
	for line := range strings.SplitSeq(strings.TrimPrefix(text, historyHeader), "\n") {
		if rest, continued := strings.CutPrefix(line, "\t"); continued && len(entries) > 0 {
			entries[len(entries)-1] += "\n" + rest
		} else if rest != "" {
			entries = append(entries, rest)
		}
	}
	return entries
}
