package psid_test

import (
	"fmt"

	"fwkit/psid"
)

func Example() {
	if board, ok := psid.Lookup("DEL1110001023"); ok {
		fmt.Println(board, "has a", board.Chip)
	}
	if report, ok := psid.Reported("DEL1110001023", "MT_1090111023"); ok {
		fmt.Println("stock Ethernet firmware:", report.Outcome)
	}
	// Output:
	// Dell MCX384A-BCCA (03CYRK) has a ConnectX-3 Pro
	// stock Ethernet firmware: works
}

func ExampleResolve() {
	board, err := psid.Resolve("mcx354a-fcbt")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(board.PSID, board.Name())
	// Output: MT_1090120019 MCX354A-FCB
}
