package cmd

import (
	"github.com/spf13/cobra"

	"fwkit/fwimage"
	"fwkit/internal/build"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// hexFlag is a flag whose value is a GUID or a MAC. The function parses and stores it.
type hexFlag func(text []byte) error

func (hexFlag) String() string          { return "" }
func (hexFlag) Type() string            { return "hex" }
func (f hexFlag) Set(text string) error { return f([]byte(text)) }

// identityOptions are the flags that set GUIDs and MACs.
type identityOptions struct {
	identity.Choice
	from string
}

func (o *identityOptions) addFlags(command *cobra.Command) {
	setGUID := func(text []byte) error {
		o.GUID = new(fwimage.GUID)
		return o.GUID.UnmarshalText(text)
	}
	setMAC := func(text []byte) error {
		o.MAC = new(fwimage.MAC)
		return o.MAC.UnmarshalText(text)
	}
	flags := command.Flags()
	flags.Var(hexFlag(setGUID), "guid", "set the node GUID; the others follow it")
	flags.Var(hexFlag(setMAC), "mac", "set port 1's MAC; port 2's follows it")
	flags.BoolVar(&o.GUIDsFromMAC, "guids-from-mac", false, "derive the GUIDs from port 1's MAC")
	flags.StringVar(&o.from, "identity-from", "", "take GUIDs and MACs from a `BACKUP`")
}

// resolve reads the backup of --identity-from, if there is one.
func (o identityOptions) resolve(loader source.Loader) (identity.Choice, error) {
	if o.from == "" {
		return o.Choice, nil
	}
	from, err := build.LoadIdentity(loader, o.from)
	o.From = from
	return o.Choice, err
}
