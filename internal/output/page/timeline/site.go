package timeline

import (
	"fmt"
	"hash/fnv"
	"strconv"

	"omptel/internal/source"
)

// SiteID is the short name by which the page's tables and its timeline know a
// site. It is equal for one line in all processes.
func SiteID(site *source.Site) string {
	id := site.Identity()
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%q %d %q", id.File, id.Line, id.Function)
	return strconv.FormatUint(hash.Sum64(), 36)
}
