package metrics

import (
	"crypto/sha256"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"

	"omptel/emitter"
	"omptel/internal/model"
)

// newResource is that of the process's traces, with an instance id that no other process has.
// Prometheus tells processes apart by that alone. The user's own id is only its beginning,
// because a launcher gives all ranks the same variables.
func newResource(p *model.Process) *resource.Resource {
	const key = "service.instance.id"
	// Containers may share a host name and a pid.
	unique := sha256.Sum256(fmt.Append(nil, p.Start.UnixNano(), p.Family()))
	id := fmt.Sprintf("%s-%d-%x", p.Host, p.PID, unique[:4])
	if p.Rank != model.NoRank {
		id = fmt.Sprintf("rank%d-%s", p.Rank, id)
	}
	traces := emitter.NewResource(p)
	if given, has := traces.Set().Value(key); has {
		id = given.AsString() + "-" + id
	}
	return resource.NewSchemaless(append(traces.Attributes(), attribute.String(key, id))...)
}
