package mistakes

import (
	"slices"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/model"
	"omptel/internal/source"
)

// These bound the memory, and the length of a finding.
const maxIncidents, maxCases, maxAlsoAt = 1 << 10, 64, 8

// incident is one cause, with all the wrong accesses that it leads to.
type incident struct {
	cases   []Case // one for each array
	members []member
	times   map[[2]*model.Stack]uint64 // by the access and its writer
	bytes   uint64
	ignored bool
}

// member is what decides whether a further access has the same cause.
type member struct {
	array                 arrays.Key
	form                  Form
	site, access, written *source.Site
	mappedAt              *source.Site // stands for the array, where only a device has that
}

// occurrence is how often an access has been made since it was last told of.
type occurrence struct {
	at, writer   *model.Stack
	times, bytes uint64
	time         int64
}

// isOfValues reports whether the form is the read of a wrong value. One of those often leads to another:
// a kernel reads stale data, and the copy back then overwrites what the host wrote.
func (f Form) isOfValues() bool { return f >= StaleOnHost && f <= Overwritten }

func (m member) sharesCause(other member) bool {
	sameKind := kindOf[m.form] == kindOf[other.form]
	sameArray := m.array == other.array && (m.array != arrays.Key{} || arrays.SameLine(m.mappedAt, other.mappedAt))
	sameAccess, sameSite := arrays.SameLine(m.access, other.access), arrays.SameLine(m.site, other.site)
	switch {
	case m.form.isOfValues() && other.form.isOfValues():
		return sameKind && (sameAccess || sameArray && sameSite) || sameArray && arrays.SameLine(m.written, other.written)
	case !sameKind:
		return false
	case m.form == HostPointer || m.form == DevicePointer:
		return sameArray || sameSite
	case m.form == Freed:
		return sameSite
	case m.form == Unawaited:
		return sameSite || sameAccess
	}
	return sameSite && (sameArray || sameAccess)
}

func (d *Detector) add(c Case, array *arrays.Array, o occurrence) {
	m := member{form: c.Form, site: c.Site, access: c.AccessAt(), written: c.Written, mappedAt: c.MappedAt}
	if array != nil {
		m.array = array.Key
	}
	if !d.Filter.MatchAt(o.time, c.Site, nil) && (m.access == nil || !d.Filter.MatchAt(o.time, m.access, nil)) {
		return
	}
	isOrphan := c.Form == Freed || c.Form == Returned
	c.IsRuntimes = isOrphan && isKeptByRuntime(array, c.MappedAt)
	// An access that the user has judged must not hide the others.
	ignored := c.IsIgnoredBy(&d.Filter)
	at := slices.IndexFunc(d.incidents, func(i *incident) bool {
		return i.ignored == ignored && i.cases[0].IsRuntimes == c.IsRuntimes &&
			slices.ContainsFunc(i.members, m.sharesCause)
	})
	if at < 0 {
		if len(d.incidents) == maxIncidents {
			return
		}
		at = len(d.incidents)
		d.incidents = append(d.incidents, &incident{ignored: ignored, times: map[[2]*model.Stack]uint64{}})
	}
	kept := d.incidents[at].add(c, m, o)
	if isOrphan {
		d.addOrphan(c.Section, kept)
	}
}

// add returns the case that stands for the new one's array, or nil if there is no room for it.
func (i *incident) add(c Case, m member, o occurrence) *Case {
	const mostMembers = 256
	i.bytes += o.bytes
	if key := [2]*model.Stack{o.at, o.writer}; len(i.times) < mostMembers || i.times[key] > 0 {
		i.times[key] += o.times
	}
	isNew := !slices.ContainsFunc(i.members, func(old member) bool {
		return old.array == m.array && old.form == m.form && old.site.Identity() == m.site.Identity() &&
			(old.access == m.access || arrays.SameLine(old.access, m.access)) &&
			(old.written == m.written || arrays.SameLine(old.written, m.written))
	})
	if isNew && len(i.members) < mostMembers {
		i.members = append(i.members, m)
	}
	at := slices.IndexFunc(i.cases, func(old Case) bool {
		return old.Name == c.Name || old.array == m.array && m.array != arrays.Key{}
	})
	if at < 0 && len(i.cases) < maxCases {
		c.array, c.Time = m.array, o.time
		i.cases = slices.Grow(i.cases, maxCases-len(i.cases)) // so that a pointer to one stays valid
		i.cases = append(i.cases, c)
		at = len(i.cases) - 1
	}
	if at < 0 {
		i.cases[0].HasMoreArrays = true
		return nil
	}
	i.cases[at].absorb(c)
	return &i.cases[at]
}

// absorb takes a further access to the same array.
func (c *Case) absorb(other Case) {
	access := other.AccessAt()
	isKnown := func(site *source.Site) bool { return arrays.SameLine(site, access) }
	if access != nil && !isKnown(c.AccessAt()) && !slices.ContainsFunc(c.AlsoAt, isKnown) && len(c.AlsoAt) < maxAlsoAt {
		c.AlsoAt = append(c.AlsoAt, access)
	}
	if other.Form == c.Form && other.Section.Bytes == c.Section.Bytes {
		c.Offsets = [2]int64{min(c.Offsets[0], other.Offsets[0]), max(c.Offsets[1], other.Offsets[1])}
		c.InPart = c.InPart && other.InPart
	}
}

func (i *incident) finding() *Finding {
	first := i.cases[0]
	f := &Finding{Cases: i.cases, Array: first.array}
	f.Finding = findings.Finding{Kind: kindOf[first.Form], Site: first.Site, Bytes: i.bytes, Variables: Variables(i.cases)}
	f.MoreVariables = first.HasMoreArrays
	for _, times := range i.times {
		f.Count = max(f.Count, times)
	}
	return f
}
