package safefile

// leaveToUser has nothing to do, because a new file takes its rights from its folder.
func leaveToUser(string) error { return nil }
