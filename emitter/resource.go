package emitter

import (
	"net/url"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"

	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// newResource describes the traced process from its journal alone, so that an
// export from another machine or environment sends the same.
func newResource(p *pipeline.Process) *resource.Resource {
	facts := p.File.Facts
	fact := func(keys ...string) string { return text.Valid(facts.Text(keys...)) }
	var a attributes
	a.text("service.name", p.Program)
	a.text("host.name", p.Host)
	// Jaeger moves a child that outlives its parent, as a nowait region does,
	// unless both have the same ip.
	a.text("ip", p.Host)
	a.number("process.pid", p.PID)
	if parent, ok := facts.Number("parent_pid"); ok {
		a.number("process.parent_pid", parent)
	}
	a.text("process.executable.name", p.Program)
	a.text("process.executable.path", p.Executable)
	if args := facts.All("arg"); args != nil {
		for i := range args {
			args[i] = text.Valid(args[i])
		}
		a = append(a, attribute.StringSlice("process.command_args", args))
	}
	a.text("omp.runtime", fact("runtime"))
	a.text("omptel.run.id", p.Run)
	a.text("batch.job.id", p.Job)
	if p.Rank != model.NoRank {
		a.number("mpi.rank", int64(p.Rank))
		a.positive("mpi.size", uint64(p.Ranks))
	}
	a.pipeline(fact)
	a.text("telemetry.sdk.name", "opentelemetry")
	a.text("telemetry.sdk.language", "go")

	// Of two values for a key, the later one counts.
	for pair := range strings.SplitSeq(fact("OTEL_RESOURCE_ATTRIBUTES"), ",") {
		key, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.PathUnescape(strings.TrimSpace(value)); err == nil {
			value = decoded
		}
		a.text(strings.TrimSpace(key), text.Valid(value))
	}
	a.text("service.name", strings.TrimSpace(fact("OTEL_SERVICE_NAME")))
	return resource.NewSchemaless(a...)
}

// pipeline describes the job of GitHub Actions or GitLab CI that ran the process.
func (a *attributes) pipeline(fact func(...string) string) {
	repository, run := fact("CI_PROJECT_URL"), fact("CI_PIPELINE_URL")
	if server, name := fact("GITHUB_SERVER_URL"), fact("GITHUB_REPOSITORY"); server != "" && name != "" {
		repository = server + "/" + name
		if id := fact("GITHUB_RUN_ID"); id != "" {
			run = repository + "/actions/runs/" + id
		}
	}
	a.text("cicd.pipeline.name", fact("GITHUB_WORKFLOW", "CI_PIPELINE_NAME", "CI_PROJECT_PATH"))
	a.text("cicd.pipeline.run.id", fact("GITHUB_RUN_ID", "CI_PIPELINE_ID"))
	a.text("cicd.pipeline.run.url.full", run)
	a.text("cicd.pipeline.task.name", fact("GITHUB_JOB", "CI_JOB_NAME"))
	a.text("vcs.repository.url.full", repository)
	a.text("vcs.ref.head.name", fact("GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"))
	a.text("vcs.ref.head.revision", fact("GITHUB_SHA", "CI_COMMIT_SHA"))
}
