package offer

// MaxVFs is the most virtual functions that a ConnectX-3 has.
const MaxVFs = 126

// BARLimitMB is the most memory space that mstconfig lets all functions take together.
const BARLimitMB = 512
