package findings

import (
	"time"

	"omptel/internal/model"
	"omptel/internal/source"
)

// mapperTime is what a site spends in regions whose declare mapper is applied to each element of an array.
type mapperTime struct {
	site           *source.Site
	regions, parts uint64
	inRegions      int64
	inKernels      int64 // of all the site's regions, so the difference is a lower bound
}

func (m *mapperTime) addRegion(s *model.Span) {
	const manyParts = 1000
	if s.MapperParts >= manyParts {
		m.site = s.Site()
		m.regions++
		m.parts += s.MapperParts
		m.inRegions += s.Duration() - s.Waited
	}
}

func (m *mapperTime) addKernel(s *model.Span) {
	if s.OnDevice() && !s.Has(model.DeviceTimed) { // else its region waited for it
		m.inKernels += s.Duration()
	}
}

func (m *mapperTime) onHost() int64 { return max(0, m.inRegions-m.inKernels) }

func (s *site) slowedByMapper(run int64) bool {
	isLong := s.mapper.onHost() >= max(run/20, int64(10*time.Millisecond))
	return s.mapper.regions > 0 && (isLong || s.dominatedByTinyCopies())
}

func (m *mapperTime) finding() *Finding {
	return &Finding{
		Kind: SlowMapper, Site: m.site, Count: m.regions, Cost: Cost{Time: m.onHost()},
		MapperParts: m.parts / m.regions,
	}
}
