package run

import (
	"math"
	"testing"

	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/realdata"
)

// The reference schedules come from pyss and Batsim.
func TestSchedulesMatchThePeersJobForJob(t *testing.T) {
	for _, c := range []struct{ log, scheduler, reference, column string }{
		{"schedules/KTH-SP2-tf.swf.gz", "fcfs", "schedules/KTH-SP2-tf.fcfs.csv.gz", "start"},
		{"schedules/KTH-SP2.swf.gz", "easy", "schedules/KTH-SP2.easy.csv.gz", "start"},
		{"schedules/KTH-SP2.swf.gz", "conservative", "schedules/KTH-SP2.conservative.csv.gz", "start"},
		{"schedules/CTC-SP2-tf.swf.gz", "easy", "schedules/CTC-SP2-tf.easy.csv.gz", "start"},
		{"schedules/CTC-SP2-tf.swf.gz", "conservative", "schedules/CTC-SP2-tf.conservative.csv.gz", "start"},
		{"traces/batsim/medium_late.json", "easy-nodes", "traces/batsim/medium_late_easy_out_jobs.csv", "starting_time"},
	} {
		t.Run(c.reference, func(t *testing.T) {
			o := Options{Workload: readLog(t, c.log)}
			o.Scheduler.Name = c.scheduler
			jobs := testkit.Must(Run(t.Context(), o)).Jobs()
			reference := testkit.Must(frame.Read(t.Context(), realdata.Path(t, c.reference), frame.ReadOptions{}))
			ids, starts := testkit.Must(reference.Column("job_id")), testkit.Must(reference.Column(c.column))
			want, first := map[string]float64{}, starts.Min()
			for row := range reference.Len() {
				want[ids.Text(row)] = starts.Float(row) - first
			}
			if jobs.Len() != len(want) {
				t.Fatalf("%d jobs, want %d", jobs.Len(), len(want))
			}
			for row, start := range floats(jobs, "start") {
				if id := o.Workload.ID(row); !(math.Abs(start-want[id]) < 1e-5) {
					t.Fatalf("job %s starts at %v, want %v", id, start, want[id])
				}
			}
		})
	}
}
