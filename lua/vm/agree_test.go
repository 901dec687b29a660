package vm

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata/agree with those of lua5.1")

// arrow parts a chunk from its answer in testdata/agree.
const arrow = "  --> "

func evaluator(t testing.TB) string {
	t.Helper()
	source, err := os.ReadFile("testdata/evaluate.lua")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func askPatina(t *testing.T, chunks []string) []string {
	t.Helper()
	source := evaluator(t)
	var output strings.Builder
	t.Run("patina", func(t *testing.T) {
		t.Chdir(t.TempDir())
		s := New(Config{Stdin: strings.NewReader(strings.Join(chunks, "\n")), Stdout: &output})
		defer s.Close()
		if err := s.Run(t.Context(), source, "evaluate.lua"); err != nil {
			t.Fatal(Describe(err))
		}
	})
	return lines(output.String())
}

func askLua(t *testing.T, chunks []string) []string {
	t.Helper()
	if _, err := exec.LookPath("lua5.1"); err != nil {
		t.Skip("lua5.1, the oracle, is not installed")
	}
	command := exec.CommandContext(t.Context(), "lua5.1", "-e", evaluator(t))
	command.Dir, command.Stdin = t.TempDir(), strings.NewReader(strings.Join(chunks, "\n"))
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return lines(string(output))
}

func compare(t *testing.T, chunks, got, want []string) {
	t.Helper()
	if len(got) != len(chunks) || len(want) != len(chunks) {
		t.Fatalf("%d chunks have %d answers, and %d are wanted", len(chunks), len(got), len(want))
	}
	wrong := 0
	for i, chunk := range chunks {
		if got[i] != want[i] {
			t.Errorf("%s\n got %s\nwant %s", chunk, got[i], want[i])
			if wrong++; wrong == 8 {
				t.FailNow()
			}
		}
	}
}

func TestRecordedAnswers(t *testing.T) {
	paths, err := filepath.Glob("testdata/agree/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			chunks, want := readCases(t, path)
			if *update {
				want = askLua(t, chunks)
				writeCases(t, path, chunks, want)
			}
			compare(t, chunks, askPatina(t, chunks), want)
			t.Run("lua5.1", func(t *testing.T) { compare(t, chunks, askLua(t, chunks), want) })
		})
	}
}

func readCases(t *testing.T, path string) (chunks, answers []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines(string(text)) {
		chunk, answer, _ := strings.Cut(line, arrow)
		chunks, answers = append(chunks, chunk), append(answers, answer)
	}
	return chunks, answers
}

func writeCases(t *testing.T, path string, chunks, answers []string) {
	var text strings.Builder
	for i, chunk := range chunks {
		text.WriteString(chunk + arrow + answers[i] + "\n")
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}
