package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// named is an entry of a table of formats.
type named[F any] struct {
	name   string
	format F
}

// formatChoice is the value of --format, or of another flag that chooses from a table.
type formatChoice[F any] struct {
	name, placeholder string
	chosen            F
	table             []named[F]
}

func formatFlag[F any](cmd *cobra.Command, table []named[F]) *formatChoice[F] {
	return choiceFlag(cmd, "format", "f", "FORMAT", "one of ", table)
}

// choiceFlag adds a flag whose default is the first entry of a table. The names follow help.
func choiceFlag[F any](
	cmd *cobra.Command, flag, shorthand, placeholder, help string, table []named[F],
) *formatChoice[F] {
	c := &formatChoice[F]{table[0].name, placeholder, table[0].format, table}
	cmd.Flags().VarP(c, flag, shorthand, help+strings.Join(c.names(), ", "))
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(c.names(), cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *formatChoice[F]) names() (names []string) {
	for _, entry := range c.table {
		names = append(names, entry.name)
	}
	return names
}

func (c *formatChoice[F]) String() string { return c.name }
func (c *formatChoice[F]) Type() string   { return c.placeholder }

func (c *formatChoice[F]) Set(name string) error {
	i := slices.Index(c.names(), strings.ToLower(name))
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.names(), ", "))
	}
	c.name = c.table[i].name
	c.chosen = c.table[i].format
	return nil
}
