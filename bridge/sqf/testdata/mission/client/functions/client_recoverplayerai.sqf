standin_actions = standin_actions + ["recover " + name (_this select 1)];
