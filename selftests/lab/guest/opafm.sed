# Changes to the subnet manager's stock configuration.
# Its memory pools are sized for the subnet, and slow to clear.
s|<SubnetSize>[0-9]*<|<SubnetSize>32<|
s|<CoreDumpLimit>[^<]*<|<CoreDumpLimit>0<|
# IPoIB's datagrams may then be as large as the link's packets.
s|^\( *<MTU>\)2048<|\110240<|
