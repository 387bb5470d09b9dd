package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// count is a flag's value. pflag's own numbers would take 010 for octal.
type count struct{ value, most int }

// countFlag adds a flag for a decimal number from 0 to most.
func countFlag(cmd *cobra.Command, name string, fallback, most int, usage string) *int {
	c := &count{fallback, most}
	cmd.Flags().Var(c, name, usage)
	return &c.value
}

func (c *count) String() string { return strconv.Itoa(c.value) }
func (c *count) Type() string   { return "int" }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case errors.Is(err, strconv.ErrSyntax), n < 0:
		return errors.New("it must be a whole number, 0 or more")
	case err != nil, n > c.most:
		return fmt.Errorf("it must be at most %d", c.most)
	}
	c.value = n
	return nil
}
