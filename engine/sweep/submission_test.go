package sweep

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestTheSubmissionOfVersion1Opens(t *testing.T) {
	const dir = "testdata/version1.slurm"
	want := &submission{ID: "0a1b", Cluster: "north", Jobs: []string{"41", ""}, dir: dir}
	wantJob := job{Build: "b1", Submitter: "s", WorkingDir: "runs", Seed: 7, Workers: 2, Payload: []byte{1}}
	if got := openSubmission(t.Context(), dir); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	var got job
	if err := readFile(want.path(jobFile), &got); err != nil || !reflect.DeepEqual(got, wantJob) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzSubmission(f *testing.F) {
	sample, err := os.ReadFile("testdata/version1.slurm/" + submissionFile)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(filepath.Join(dir, submissionFile), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if s := openSubmission(t.Context(), dir); s.ID == "" || s.dir != dir {
			t.Errorf("got %+v", s)
		}
	})
}
