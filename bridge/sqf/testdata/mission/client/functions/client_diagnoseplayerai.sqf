standin_actions = standin_actions + ["diagnose " + name (_this select 1)];
