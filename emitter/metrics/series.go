package metrics

import (
	"go.opentelemetry.io/otel/attribute"

	"omptel/emitter"
	"omptel/internal/model"
	"omptel/internal/text"
)

const (
	maxSeries     = 500 // of each metric, besides its overflow series
	longestString = 200 // characters in an attribute
)

// origin is where some work comes from. That of a device's own metrics has no key.
type origin struct {
	key       *model.Key
	device    int32
	direction model.Direction
}

// attributes are named as those of spans are.
func (o origin) attributes() attribute.Set {
	var a model.Attributes
	if o.key != nil {
		a.Text("omp.site", o.key.Site.Label())
		a.Text("omp.kind", o.key.Kind.String())
		a.Site(o.key.Site)
	}
	if o.device != model.NoDevice {
		a.Number("omp.device", int64(o.device))
	}
	a.Text("omp.copy.direction", o.direction.String())
	for i := range a {
		a[i].Text = text.Shorten(text.Valid(a[i].Text), longestString)
	}
	return attribute.NewSet(emitter.AppendKeyValues(nil, a)...)
}

type series[T any] struct {
	attributes attribute.Set
	value      T
}

// table is the series of a metric. The first maxSeries to be seen keep their own for good,
// and all later ones share the overflow series, so no counter ever falls. The zero value is empty.
type table[T any] struct {
	all          []*series[T] // the overflow series, if there is one, is the last
	byOrigin     map[origin]*T
	byAttributes map[attribute.Distinct]*T // origins that look alike must share a series
}

// at returns the value that an origin counts in.
func (t *table[T]) at(from origin) *T {
	if value := t.byOrigin[from]; value != nil {
		return value
	}
	if t.byOrigin == nil {
		t.byOrigin = map[origin]*T{}
		t.byAttributes = map[attribute.Distinct]*T{}
	}
	attributes := from.attributes()
	value := t.find(attributes)
	if value == nil {
		if len(t.all) == maxSeries {
			attributes = attribute.NewSet(attribute.Bool("otel.metric.overflow", true))
		}
		s := &series[T]{attributes: attributes}
		value = &s.value
		t.all = append(t.all, s)
		t.byAttributes[attributes.Equivalent()] = value
	}
	t.byOrigin[from] = value
	return value
}

// find returns the value that some attributes count in, or nil if that has yet to be made.
func (t *table[T]) find(attributes attribute.Set) *T {
	value := t.byAttributes[attributes.Equivalent()]
	if value == nil && len(t.all) > maxSeries {
		return &t.all[maxSeries].value
	}
	return value
}
