package compare

import (
	"fmt"
	"slices"
	"testing"

	"omptel/internal/gate/baseline"
)

// copier is a run whose one routine makes copies of 1,000 bytes.
func copier(in, out, across uint64) *baseline.Baseline {
	return &baseline.Baseline{Sites: []*baseline.Site{{File: "a.c", Function: "f", Line: 5, Kind: "copy", Count: in + out + across, Work: baseline.Counts{
		baseline.H2DCopies: in, baseline.D2HCopies: out, baseline.D2DCopies: across,
		baseline.H2DBytes: 1000 * in, baseline.D2HBytes: 1000 * out, baseline.D2DBytes: 1000 * across,
	}}}}
}

func onGPUs(b *baseline.Baseline) *baseline.Baseline {
	b.Observed, b.SeenOnlyGPUs = true, true
	return b
}

// moved puts the first site into another function, and leaves an idle one behind.
func moved(b *baseline.Baseline) *baseline.Baseline {
	b.Sites = append(b.Sites, &baseline.Site{File: "a.c", Function: "f", Line: 9, Kind: "free"})
	b.Sites[0].Function = "g"
	return b
}

func changes(r *Result) (text string) {
	for _, list := range [][]*Change{r.Regressions, r.Improvements, r.Moved} {
		for _, change := range list {
			text += change.Reason
			for _, d := range change.Metrics[:min(1, len(change.Metrics))] {
				text += fmt.Sprintf("{%s %d %d}", d.Metric, d.Base, d.New)
			}
		}
	}
	return text
}

func TestCopiesBetweenDevices(t *testing.T) {
	for name, c := range map[string]struct {
		base, next *baseline.Baseline
		want       string
	}{
		"through the host, then direct":     {copier(3, 2, 0), onGPUs(copier(1, 0, 2)), ""},
		"direct, then through the host":     {copier(1, 0, 2), copier(3, 2, 0), ""},
		"one more on the GPU":               {copier(2, 2, 0), onGPUs(copier(0, 0, 3)), "grew{d2d_copies 2 3}"},
		"one more on the host plugin":       {copier(0, 0, 2), copier(3, 3, 0), "grew{d2d_copies 2 3}"},
		"moved to another function":         {copier(2, 2, 0), moved(onGPUs(copier(0, 0, 2))), "moved"},
		"one fewer":                         {copier(2, 2, 0), onGPUs(copier(0, 0, 1)), "shrank{d2d_copies 2 1}"},
		"one more to the device":            {copier(3, 2, 0), onGPUs(copier(2, 0, 2)), "grew{h2d_copies 1 2}"},
		"the program's own detour on a GPU": {copier(0, 0, 2), onGPUs(copier(2, 2, 0)), "grew{h2d_copies 0 2}shrank{d2d_copies 2 0}"},
	} {
		if got := changes(Compare(c.base, c.next, &Config{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOlderBaselinesChargeALoadToAPragma(t *testing.T) {
	sites := func(copied uint64, line int) *baseline.Baseline {
		b := &baseline.Baseline{Schema: 1, Sites: []*baseline.Site{{File: "a.c", Function: "f", Line: 5, Kind: "target", Count: 1, Work: baseline.Counts{baseline.Kernels: 1}}}}
		if copied > 0 {
			b.Sites = append(b.Sites, &baseline.Site{File: "a.c", Function: "f", Line: line, Kind: "copy", Count: 1, Work: baseline.Counts{baseline.H2DBytes: copied}})
		}
		slices.SortFunc(b.Sites, baseline.CompareSites)
		return b
	}
	newer := sites(48, 5)
	newer.Schema = 2
	for name, c := range map[string]struct {
		base, next *baseline.Baseline
		want       string
	}{
		"the load's copy":             {sites(48, 5), sites(0, 0), ""},
		"a file of format 2":          {newer, sites(0, 0), "shrank{h2d_bytes 48 0}"},
		"in the newer file":           {sites(0, 0), sites(48, 5), ""},
		"a copy on a line of its own": {sites(48, 6), sites(0, 0), "shrank{h2d_bytes 48 0}"},
		"a copy that a trace shows":   {sites(0, 0), onGPUs(sites(48, 5)), "grew{h2d_bytes 0 48}"},
		"a line that was split":       {sites(8, 5), onGPUs(sites(8, 6)), ""},
		"a copy that both sides have": {sites(8, 5), onGPUs(sites(16, 5)), "grew{h2d_bytes 8 16}"},
	} {
		if got := changes(Compare(c.base, c.next, &Config{})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
