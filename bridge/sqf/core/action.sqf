// Runs when the player chooses one of hcd's actions. addAction takes only a file.
private "_action";
_action = _this select 3;
{_action call hcd_act} call hcd_unpaused;
