package joblog

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"patina/engine/replica/protocol"
)

var writeSample = flag.String("write-sample", "", "a folder to write the sample log to, when the format gets a new version")

var (
	sampleJob = protocol.Job{
		Number: 7, ID: "sample", Digest: []byte{1, 2}, Service: "sort", Mode: protocol.Resilient, Kind: -3, Tasks: 4,
		Received: 4, Done: 3, Failed: 1, Runtime: time.Second, Submitted: 1.7e9,
	}
	sampleSpec = &protocol.Spec{
		Work: protocol.Work{Service: "sort", Code: []byte("code"), Timeout: time.Minute, Seed: 5},
		Mode: protocol.Resilient, Target: 0.99, Needs: protocol.Hardware{Cores: 2, Memory: 3, GPUs: 4}, Build: "build",
		Copies: 3, CopiesRule: []byte("copies"), SameRule: []byte("same"),
	}
	sampleResults = []protocol.Result{{Value: []byte("one")}, protocol.Failure("two")}
	sampleAttempt = protocol.Attempt{Job: "sample", Task: 2, Worker: "w", Start: 1.5, Finish: 2.5, Outcome: protocol.Lost}
	sampleRecord  = protocol.Record{Name: "w", Alive: true, Observed: time.Hour, Failures: 1, Completed: 2, Outvoted: 3}
)

func task(index int) protocol.TaskID { return protocol.TaskID{Job: sampleJob.Number, Task: index} }

func open(t *testing.T, dir string) *Log {
	t.Helper()
	l, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func fill(t *testing.T, dir string) *Log {
	t.Helper()
	l := open(t, dir)
	fresh := sampleJob
	fresh.Received, fresh.Done, fresh.Failed, fresh.Runtime = 0, 0, 0, 0
	l.AddJob(fresh, sampleSpec)
	l.AddInputs(task(1), [][]byte{{0}, {1}, {2}, {3}})
	l.AddResult(task(4), protocol.Result{})
	l.AddResult(task(2), sampleResults[1])
	l.AddResult(task(1), sampleResults[0])
	l.AddAttempt(sampleJob.Number, sampleAttempt)
	l.SaveWorker(sampleRecord)
	l.UpdateJob(sampleJob)
	if err := l.Commit(); err != nil {
		t.Fatal(err)
	}
	return l
}

func checkSample(t *testing.T, l *Log) {
	t.Helper()
	job, _ := l.Job("sample")
	jobs, _ := l.Jobs(0)
	attempts, _ := l.Attempts(protocol.Page{ID: "sample"})
	others, _ := l.Attempts(protocol.Page{ID: "other"})
	for i, pair := range [][2]any{
		{job, sampleJob},
		{jobs, l.Unfinished()},
		{l.LastNumber(), sampleJob.Number},
		{l.Spec(job.Number), sampleSpec},
		{l.Runtime(job.Kind), time.Second},
		{l.Input(task(3)), []byte{2}},
		{[]int{l.NextPending(job.Number, 0), l.NextPending(job.Number, 3)}, []int{3, 5}},
		{l.Results(job.Number, 1), sampleResults},
		{append(attempts, others...), []protocol.Attempt{sampleAttempt}},
		{l.Workers(), []protocol.Record{sampleRecord}},
		{l.Err(), nil},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("item %d: got %+v, want %+v", i+1, pair[0], pair[1])
		}
	}
}

func TestWhatIsCommittedStaysAndNothingElse(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?name#%41")
	if *writeSample != "" {
		dir = *writeSample
	}
	l := fill(t, dir)
	l.AddResult(task(3), protocol.Result{})
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	checkSample(t, open(t, dir))
	if info, _ := os.Stat(filepath.Join(dir, fileName)); info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("the file has mode %v and size %d", info.Mode(), info.Size())
	}
}

func TestVersion1StillOpens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/version1")); err != nil {
		t.Fatal(err)
	}
	checkSample(t, open(t, dir))
}

func TestEachTaskGetsItsOwnInput(t *testing.T) {
	l, inputs := open(t, t.TempDir()), make([][]byte, 1000)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range inputs {
		inputs[i] = fmt.Append(make([]byte, 100_000*(i%400/399)+random.IntN(300)), i)
	}
	l.AddInputs(task(1), inputs[:700])
	l.AddInputs(task(701), inputs[700:])
	for _, i := range random.Perm(len(inputs)) {
		if !bytes.Equal(l.Input(task(i+1)), inputs[i]) {
			t.Fatalf("task %d got another input: %v", i+1, l.Err())
		}
	}
	if l.Input(task(1001)); l.Err() == nil {
		t.Error("a task without an input is no error")
	}
}

func TestEveryCommitIsSynced(t *testing.T) {
	var synchronous int
	var journal string
	open(t, t.TempDir()).row([]any{&synchronous, &journal}, `SELECT * FROM pragma_synchronous, pragma_journal_mode`)
	if full := 2; synchronous != full || journal != "wal" {
		t.Errorf("synchronous is %d, and the journal %q", synchronous, journal)
	}
}

func TestOneProcessHasTheFolder(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriteCommitsNothing(t *testing.T) {
	for want, write := range map[string]func(*Log){
		"UNIQUE": func(l *Log) { l.AddResult(task(1), protocol.Result{}) },
		"full": func(l *Log) {
			l.exec(`PRAGMA max_page_count = 1`)
			l.AddInputs(task(5), [][]byte{make([]byte, 1<<20)})
		},
	} {
		dir := t.TempDir()
		l := fill(t, dir)
		l.AddResult(task(3), protocol.Result{})
		write(l)
		if err := l.Commit(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		_ = l.Close()
		checkSample(t, open(t, dir))
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(l *Log){
		"format version 2": func(l *Log) { l.exec(`PRAGMA user_version = 2`) },
		"other program":    func(l *Log) { l.exec(`PRAGMA application_id = 1`) },
		"not a database":   func(l *Log) { _ = l.Close(); _ = os.WriteFile(l.path, []byte("some text"), 0o600) },
		"malformed":        func(l *Log) { _ = l.Close(); _ = os.Truncate(l.path, 5000) },
	} {
		dir := t.TempDir()
		l := fill(t, dir)
		spoil(l)
		_ = l.Close()
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
