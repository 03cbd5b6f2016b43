package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func collectCommand(a *app) *cobra.Command {
	collect := &cobra.Command{
		Use:   "collect",
		Short: "Record fresh evidence in a run",
		Long: `Collect observes the world and writes raw rows. It judges nothing.
Collect advisories before repos, which looks for the fix of each advisory.`,
		Example: "  sandpaper collect advisories --run autumn\n  sandpaper collect repos --run autumn",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, errors.New("say what to collect: advisories, repos or probes"))
		},
	}
	collect.AddCommand(collectAdvisoriesCommand(a), collectReposCommand(a), collectProbesCommand(a))
	return collect
}
