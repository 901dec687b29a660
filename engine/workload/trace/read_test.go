package trace

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"patina/engine/files"
	"patina/engine/report"
	"patina/engine/workload"
)

// samples has a valid log in each format.
var samples = map[string]string{
	"SWF": swfSample, "sacct": sacctSample, "sacct JSON": sacctJSONSample, "PBS": pbsSample, "Batsim": batsimSample, "table": tableSample,
}

func compressed(t *testing.T, extension string, texts ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log"+extension)
	if err := files.Write(path, func(w io.Writer) error {
		for _, text := range texts {
			_, _ = io.WriteString(w, text)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestArchivesWholeAndTruncated(t *testing.T) {
	for name, text := range samples {
		t.Run(name, func(t *testing.T) {
			plain, _ := mustRead(t, text, Options{Speed: 1})
			path := compressed(t, ".gz", text, strings.Repeat("\n", 3*blockSize)) // so that the cut comes after the head
			w, err := Read(t.Context(), path, Options{Speed: 1})
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "ids", cellsOf(w, "id"), cellsOf(plain, "id"))
			archive, _ := os.ReadFile(path)
			for _, keep := range []int{len(archive) / 3, len(archive) - 5} {
				refuses(t, string(archive[:keep]), Options{Speed: 1}, "truncated")
			}
		})
	}
}

func TestAnEndlessLineIsRefusedInLittleMemory(t *testing.T) {
	tail := strings.Repeat("7", files.MaxLine+blockSize)
	for name, start := range map[string]string{
		"SWF": swfSample, "sacct": sacctSample, "PBS": pbsSample, "table": tableSample, "JSON": `{"jobs": [{"id": "`,
	} {
		t.Run(name, func(t *testing.T) {
			path := compressed(t, ".zst", start, tail, tail)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Read(t.Context(), path, Options{})
			runtime.ReadMemStats(&after)
			wantError(t, err, "16 MiB")
			if used := after.TotalAlloc - before.TotalAlloc; used > 12*files.MaxLine {
				t.Errorf("allocated %d MiB", used>>20)
			}
		})
	}
}

func TestEndlessBlanksAreRefused(t *testing.T) {
	blanks := strings.Repeat(strings.Repeat(" ", 1023)+"\n", 33<<10)
	_, err := Read(t.Context(), compressed(t, ".zst", tableSample, blanks), Options{})
	wantError(t, err, "nothing but blanks")
}

func TestReadRefusals(t *testing.T) {
	refuses(t, " \n", Options{}, "empty")
	refuses(t, swfSample, Options{Format: "sfw"}, `did you mean "swf"`)
	refuses(t, swfSample, Options{Unit: "node"}, `did you mean "nodes"`)
	refuses(t, swfSample, Options{CoresPerNode: -1}, "cores_per_node")
	refuses(t, strings.Repeat("\x01\x02\x03\x04\n", 50), Options{}, "not text")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, save(t, swfSample), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after Ctrl-C", err)
	}
}

func TestAFilesTextCannotSteerTheTerminal(t *testing.T) {
	w, _ := mustRead(t, "submit,size,runtime,\x1b[2Jx\n0,1,1,1\n", Options{})
	if strings.Contains(w.String(), "\x1b") {
		t.Errorf("an escape in %q", w)
	}
}

func TestRoundTrips(t *testing.T) {
	for name, text := range samples {
		w, _ := mustRead(t, text, Options{Speed: 7})
		for _, extension := range []string{".swf", ".csv", ".tsv.gz", ".json"} {
			t.Run(name+extension, func(t *testing.T) {
				back := writtenAndRead(t, w, extension)
				same := []string{"submit", "size", "runtime", "limit", "recorded_start"}
				if extension != ".swf" {
					same = append(same, "user", "state")
				}
				for _, column := range same {
					equal(t, column, cellsOf(back, column), cellsOf(w, column))
				}
				equal(t, "without a limit", back.WithoutLimit(), w.WithoutLimit())
				if extension == ".swf" {
					equal(t, "unit", back.Unit(), w.Unit())
					equal(t, "capacity", back.Capacity(), w.Capacity())
				}
			})
		}
	}
}

func writtenAndRead(t *testing.T, w *workload.Workload, extension string) *workload.Workload {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out"+extension)
	if err := Write(t.Context(), path, w); err != nil {
		t.Fatal(err)
	}
	back, err := Read(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestWritersSayWhatTheyLose(t *testing.T) {
	w, _ := mustRead(t, sacctSample, Options{})
	var warnings report.Log
	ctx, folder := report.With(t.Context(), &warnings), t.TempDir()
	for _, name := range []string{"out.swf", "out.json"} {
		if err := Write(ctx, filepath.Join(folder, name), w); err != nil {
			t.Fatal(err)
		}
	}
	contains(t, strings.Join(warnings.Warnings(), "\n"), "names in: id, user", "CSV would keep: state, hosts", `"8" repeats`, "nb_res")
	text, _ := os.ReadFile(filepath.Join(folder, "out.swf"))
	contains(t, string(text), "; UnixStartTime: 1623646800\n", "\n3 20 40 30 1 -1 -1 1 -1 -1 -1 2 -1 -1 -1 -1 -1 -1\n")
	wantError(t, Write(ctx, filepath.Join(folder, "out.xls"), w), "must end in .swf")
	endless, _ := w.Forever()
	wantError(t, Write(ctx, filepath.Join(folder, "out.swf"), endless), "endless")
}

func TestCSVKeepsFormulasInert(t *testing.T) {
	w, _ := mustRead(t, "JobID|JobName|Submit|Elapsed|NNodes\n1|=1+1|0|01:00|1\n", Options{})
	path := filepath.Join(t.TempDir(), "out.csv")
	if err := Write(t.Context(), path, w); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); !bytes.Contains(text, []byte("'=1+1")) {
		t.Errorf("a live formula in %s", text)
	}
	hasColumns(t, writtenAndRead(t, w, ".csv"), "name", "=1+1")
}

// fuzz wants any text to give an error, or a sound workload that can be printed and encoded.
func fuzz(f *testing.F, format string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add([]byte(seed), true)
	}
	path := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, text []byte, recognise bool) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		options := Options{Speed: 1, Format: format}
		if recognise {
			options.Format = ""
		}
		w, err := Read(t.Context(), path, options)
		if err != nil {
			return
		}
		if w.Len() == 0 || w.Submit()[0] != 0 || w.Frame().Len() != w.Len() || w.String() == "" {
			t.Fatalf("unsound: %v", w)
		}
		data, err := w.MarshalBinary()
		if err = errors.Join(err, new(workload.Workload).UnmarshalBinary(data)); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzSWF(f *testing.F) {
	fuzz(f, "swf", swfSample, "j1 0 0 1.5 1 x -1 1 9 -1 1 ada 1 1 1 1 1 1 more")
}

func FuzzSacct(f *testing.F) {
	fuzz(f, "sacct", sacctSample, fixedWidth(sacctSample, 8, 4, 19, 19, 19, 10, 10, 6, 15, 10),
		"JobID|JobName|Submit|Elapsed|AllocTRES|Comment\n1|a|\nb|0|01:00|node=1|c|d\n")
}

func FuzzSacctJSON(f *testing.F) { fuzz(f, "sacct", sacctJSONSample) }

func FuzzPBS(f *testing.F) { fuzz(f, "pbs", pbsSample) }

func FuzzBatsim(f *testing.F) { fuzz(f, "batsim", batsimSample) }

func FuzzTable(f *testing.F) { fuzz(f, "csv", tableSample, "submit;size;runtime;wait\n0;1;1,5;2\n") }
