package cmd

import (
	"encoding"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// address is a flag for an optional GUID or MAC.
type address[T any, P interface {
	*T
	encoding.TextUnmarshaler
}] struct{ target **T }

func (a address[T, P]) String() string { return "" }
func (a address[T, P]) Type() string   { return "hex" }

func (a address[T, P]) Set(text string) error {
	*a.target = new(T)
	return P(*a.target).UnmarshalText([]byte(text))
}

type identityOptions struct {
	identity.Choice
	from string
}

func (o *identityOptions) addFlags(command *cobra.Command) {
	command.Flags().Var(address[fwimage.GUID, *fwimage.GUID]{&o.GUID}, "guid", "set the node GUID; the others follow it")
	command.Flags().Var(address[fwimage.MAC, *fwimage.MAC]{&o.MAC}, "mac", "set port 1's MAC; port 2's follows it")
	command.Flags().StringVar(&o.from, "identity-from", "", "take GUIDs and MACs from a `BACKUP`")
}

func (a *app) chosenIdentity(o identityOptions) (identity.Choice, error) {
	if o.from != "" {
		s, err := a.loader.LoadImage(o.from, source.Pick{})
		if err != nil {
			return o.Choice, err
		}
		if o.From, err = identity.Of(s.Image); err != nil {
			return o.Choice, fmt.Errorf("%s: %w", o.from, err)
		}
	}
	return o.Choice, nil
}
