// [town, group, side's number]
(_this select 1) call standin_drive;
