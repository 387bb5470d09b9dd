package emitter

import (
	"net/url"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"

	"omptel/internal/model"
	"omptel/internal/text"
)

// NewResource describes the traced process from its journal alone, so that an
// export from another machine or environment sends the same.
func NewResource(p *model.Process) *resource.Resource {
	facts := p.Facts
	fact := func(keys ...string) string { return text.Valid(facts.Text(keys...)) }
	var a model.Attributes
	a.Text("service.name", p.Program)
	a.Text("host.name", p.Host)
	// Jaeger moves a child that outlives its parent, as a nowait region does,
	// unless both have the same ip.
	a.Text("ip", p.Host)
	a.Number("process.pid", p.PID)
	if parent, ok := facts.Number("parent_pid"); ok {
		a.Number("process.parent_pid", parent)
	}
	a.Text("process.executable.name", p.Program)
	a.Text("process.executable.path", p.Executable)
	a.Text("omp.runtime", fact("runtime"))
	a.Text("omptel.run.id", p.Run)
	a.Text("omptel.view", p.View.Name)
	a.Text("batch.job.id", p.Job)
	if p.Rank != model.NoRank {
		a.Number("mpi.rank", int64(p.Rank))
		a.Positive("mpi.size", uint64(p.Ranks))
	}
	describeCI(&a, fact)
	a.Text("telemetry.sdk.name", "opentelemetry")
	a.Text("telemetry.sdk.language", "go")

	// Of two values for a key, the later one counts.
	for pair := range strings.SplitSeq(fact("OTEL_RESOURCE_ATTRIBUTES"), ",") {
		key, value, _ := strings.Cut(pair, "=")
		key = percentDecoded(key)
		if key != "" {
			a.Text(key, percentDecoded(value))
		}
	}
	a.Text("service.name", strings.TrimSpace(fact("OTEL_SERVICE_NAME")))

	var list []attribute.KeyValue
	if args := facts.All("arg"); args != nil {
		for i := range args {
			args[i] = text.Valid(args[i])
		}
		list = append(list, attribute.StringSlice("process.command_args", args))
	}
	return resource.NewSchemaless(AppendKeyValues(list, a)...)
}

// percentDecoded leaves a text that is not validly encoded as it is.
func percentDecoded(s string) string {
	s = strings.TrimSpace(s)
	if decoded, err := url.PathUnescape(s); err == nil {
		return text.Valid(decoded)
	}
	return s
}

// describeCI describes the job of GitHub Actions or GitLab CI that ran the process.
func describeCI(a *model.Attributes, fact func(...string) string) {
	repository, run := fact("CI_PROJECT_URL"), fact("CI_PIPELINE_URL")
	if server, name := fact("GITHUB_SERVER_URL"), fact("GITHUB_REPOSITORY"); server != "" && name != "" {
		repository = server + "/" + name
		if id := fact("GITHUB_RUN_ID"); id != "" {
			run = repository + "/actions/runs/" + id
		}
	}
	a.Text("cicd.pipeline.name", fact("GITHUB_WORKFLOW", "CI_PIPELINE_NAME", "CI_PROJECT_PATH"))
	a.Text("cicd.pipeline.run.id", fact("GITHUB_RUN_ID", "CI_PIPELINE_ID"))
	a.Text("cicd.pipeline.run.url.full", run)
	a.Text("cicd.pipeline.task.name", fact("GITHUB_JOB", "CI_JOB_NAME"))
	a.Text("vcs.repository.url.full", repository)
	// For a pull or merge request, the plain name of the ref can be one such as 42/merge.
	a.Text("vcs.ref.head.name",
		fact("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"))
	a.Text("vcs.ref.head.revision", fact("GITHUB_SHA", "CI_COMMIT_SHA"))
}

// AppendKeyValues appends attributes in the SDK's form.
func AppendKeyValues(list []attribute.KeyValue, attributes model.Attributes) []attribute.KeyValue {
	for _, a := range attributes {
		list = append(list, attribute.KeyValue{Key: attribute.Key(a.Key), Value: valueOf(a)})
	}
	return list
}

func valueOf(a model.Attribute) attribute.Value {
	switch a.Type {
	case model.NumberAttribute:
		return attribute.Int64Value(a.Number)
	case model.FlagAttribute:
		return attribute.BoolValue(true)
	}
	return attribute.StringValue(a.Text)
}
